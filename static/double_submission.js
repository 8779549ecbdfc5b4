// Makes every action happen once: a double tap neither repeats a request nor hits the next content.

// The default double-click interval of Windows and macOS.
const DOUBLE_TAP_MS = 500;
// Shorter than the time to read any card, longer than a key that is pressed twice by accident.
const DOUBLE_KEY_MS = 250;

let lastKey = { key: "", time: -Infinity };

// Returns whether `event` repeats the previous shortcut too quickly to be intended.
export function isDoubleKeyPress(event) {
  const isDouble = event.key === lastKey.key && event.timeStamp - lastKey.time < DOUBLE_KEY_MS;
  if (!isDouble) lastKey = { key: event.key, time: event.timeStamp };
  return isDouble;
}

// Disables the buttons of new content for the rest of the interval that began with the last tap.
export function guardButtons(root) {
  const remainingMs = Number(sessionStorage.getItem("lastTapAt")) + DOUBLE_TAP_MS - Date.now();
  if (remainingMs <= 0) return;
  const buttons = root.querySelectorAll("button");
  for (const button of buttons) button.ariaDisabled = "true";
  setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), Math.min(remainingMs, DOUBLE_TAP_MS));
}

function cancelEvent(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    // `detail` is 0 for a click from the keyboard or a script.
    if (!button || !event.detail) return;
    if (button.ariaDisabled) cancelEvent(event);
    // In sessionStorage, because the second tap may land on the next page.
    else sessionStorage.setItem("lastTapAt", Date.now());
  },
  { capture: true },
);

// A POST form is busy from its submission until the next page replaces this one.
document.addEventListener("submit", (event) => event.target.ariaBusy && cancelEvent(event), { capture: true });
addEventListener("submit", (event) => {
  if (!event.defaultPrevented && event.target.getAttribute("method") === "post") event.target.ariaBusy = "true";
});

// The page stays if the user stops the request or returns through the back/forward cache.
function releaseForms() {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
}
addEventListener("pageshow", ({ persisted }) => persisted && releaseForms());
globalThis.navigation?.addEventListener("navigateerror", releaseForms);

document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (detail.requestConfig?.verb === "post") guardButtons(target);
});
guardButtons(document);
