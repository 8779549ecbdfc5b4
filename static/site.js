// Behaviour that every page shares, enabled by data attributes.

import { isDoubleKeyPress } from "./double_submission.js";
import "./term_editor.js";

const isTyping = (target) =>
  target.matches("textarea, select, input:not([type=radio], [type=checkbox])");

// data-key="a": that key presses the first such control that is visible.
document.addEventListener("keydown", (event) => {
  // A held key would answer cards that nobody has read.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (!event.key || isTyping(event.target)) return;
  if (localStorage.getItem("keys") === "off") return;
  const controls = document.querySelectorAll(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  const control = [...controls].find((candidate) => candidate.checkVisibility() && !candidate.disabled);
  if (!control) return;
  event.preventDefault();
  if (!(control.matches("[name=answer], [data-answer], [data-undo]") && isDoubleKeyPress(event))) control.click();
});

// Speech input types letters, so WCAG 2.1.4 requires a way to turn single keys off.
for (const checkbox of document.querySelectorAll("[data-keys-switch]")) {
  checkbox.checked = localStorage.getItem("keys") !== "off";
  checkbox.addEventListener("change", () => localStorage.setItem("keys", checkbox.checked ? "on" : "off"));
}

// data-confirm="Question?" on a form or its button.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// data-copy="id": copies that field.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  if (!navigator.clipboard) return; // Plain HTTP has none; the text is left selected.
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});

// htmx ignores a failed request unless told otherwise.
const failureNotice = document.getElementById("failure");
for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, () => (failureNotice.hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (failureNotice.hidden = true));

const navigationBar = document.querySelector(".frame nav");
const currentLink = navigationBar?.querySelector("[aria-current]");
if (currentLink) navigationBar.scrollLeft = currentLink.offsetLeft - (navigationBar.clientWidth - currentLink.clientWidth) / 2;
