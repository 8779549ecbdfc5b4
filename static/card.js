// The parts of a card that open on request: the correction and the comment.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-reveal]");
  if (!button) return;
  const section = document.getElementById(button.dataset.reveal);
  section.hidden = false;
  button.ariaExpanded = "true";
  section.querySelector("[role=combobox], textarea").focus();
});

// Escape returns the focus to the card, where single keys answer.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.closest("[data-card]")?.focus({ preventScroll: true });
});
