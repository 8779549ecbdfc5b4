// One category's page: a cursor over the suggestions, ticks, and clicks on the lattice.

const workspace = document.getElementById("work");
const lattice = document.getElementById("lattice");
const getRows = () => [...workspace.querySelectorAll(".suggestion")];
const getCheckbox = (row) => row.querySelector("[name=ticked]");
const getCheckedRows = () => getRows().filter((row) => getCheckbox(row).checked);
let cursor = 0;
let checkedSubjects = [];

function moveCursor(rowIndex, shouldFocus = false) {
  const rows = getRows();
  cursor = Math.max(0, Math.min(rowIndex, rows.length - 1));
  rows.forEach((row, index) => row.classList.toggle("selected", index === cursor));
  if (shouldFocus) rows[cursor]?.focus();
}

function setChecked(shouldCheck) {
  for (const row of getRows()) getCheckbox(row).checked = shouldCheck(row);
}

function setRangeChecked(from, to, checked) {
  for (const row of getRows().slice(Math.min(from, to), Math.max(from, to) + 1)) {
    getCheckbox(row).checked = checked;
  }
}

// The keys answer for the ticked suggestions or, if there are none, the one under the cursor.
function submitAnswer(name) {
  const scope = getCheckedRows().length ? workspace.querySelector("[data-when-ticked]") : getRows()[cursor];
  scope.querySelector(`button[name=${name}]`).click();
}

const checkActions = {
  one: () => getCheckbox(getRows()[cursor]).click(),
  all() {
    const hasUnchecked = getCheckedRows().length < getRows().length;
    setChecked(() => hasUnchecked);
  },
  concept(button) {
    const marks = button.parentElement.querySelectorAll("[data-suggested]");
    const subjects = [...marks].map((mark) => mark.dataset.suggested);
    setChecked((row) => subjects.includes(row.dataset.subject));
    moveCursor(getRows().indexOf(getCheckedRows()[0]), true);
  },
};

document.addEventListener("click", ({ target, shiftKey }) => {
  const row = target.closest(".suggestion");
  if (shiftKey && target.name === "ticked") setRangeChecked(cursor, getRows().indexOf(row), target.checked);
  if (row) moveCursor(getRows().indexOf(row));
  const button = target.closest("button");
  if (button?.dataset.move) moveCursor(cursor + Number(button.dataset.move), true);
  if (button?.dataset.answer) submitAnswer(button.dataset.answer);
  if (button?.dataset.tick) checkActions[button.dataset.tick](button);
});

workspace.addEventListener("htmx:beforeSwap", () => {
  checkedSubjects = getCheckedRows().map((row) => row.dataset.subject);
});

workspace.addEventListener("htmx:afterSwap", () => {
  setChecked((row) => checkedSubjects.includes(row.dataset.subject));
  moveCursor(cursor);
  getRows()[cursor]?.focus({ preventScroll: true });
  const outcome = workspace.querySelector("[data-announce]");
  document.getElementById("announcement").textContent = outcome?.textContent ?? "";
});

function showConcept(index) {
  document.getElementById("concept").value = index;
  for (const panel of lattice.querySelectorAll("[data-concept]")) {
    panel.hidden = panel.dataset.concept !== String(index);
  }
  Plotly.restyle(lattice.querySelector(".plot"), { selectedpoints: [[Number(index)]] }, 1);
}

lattice.addEventListener("plot:click", ({ detail }) => showConcept(detail.customdata));
lattice.addEventListener("change", ({ target }) => showConcept(target.value));

moveCursor(0);
