// The value editor: a combobox (WAI-ARIA Authoring Practices) that submits a term, not a name.
// The server interprets the text. Markup: templates/parts/term_editor.html.

import { createElement } from "./dom.js";

const DEBOUNCE_MS = 150;
const TIMEOUT_MS = 8000;

class TermEditor extends HTMLElement {
  #options = [];
  #activeIndex = -1;
  #message = "";
  // Whether the options were loaded for the current text, or the server was found unreachable.
  #isLoaded = false;
  #isOffline = false;
  #debounceTimer;
  #request;

  connectedCallback() {
    // A card is detached and attached again when its answer is undone.
    if (this.input) return;
    this.input = this.querySelector("[role=combobox]");
    this.listbox = this.querySelector("[role=listbox]");
    this.status = this.querySelector("[role=status]");
    this.chips = this.querySelector("[data-chips]");
    this.termInput = this.chips ? null : this.querySelector("[type=hidden]");
    this.#isLoaded = Boolean(this.termInput?.value);
    this.input.addEventListener("input", () => this.#handleInput());
    this.input.addEventListener("keydown", (event) => this.#handleKey(event));
    this.input.addEventListener("paste", (event) => this.#handlePaste(event));
    this.input.addEventListener("focus", () => this.#handleFocus());
    this.input.addEventListener("click", () => this.#handleFocus());
    this.input.addEventListener("blur", () => this.#closeAfterClick());
    // Keeps the focus in the text box while an option is clicked.
    this.listbox.addEventListener("mousedown", (event) => event.preventDefault());
    this.addEventListener("click", ({ target }) => this.#handleClick(target));
  }

  get isEmpty() {
    return !this.input.value.trim() && !this.termInput?.value;
  }

  // Whether the form may be submitted: the text is empty, or its term has been displayed.
  get isResolved() {
    return this.isEmpty || Boolean(this.termInput?.value) || this.#isOffline;
  }

  // Loads and displays what the text means. Resolves to true if that is exactly what was typed.
  async resolve() {
    this.input.focus();
    if (this.isEmpty) this.status.textContent = "Type a value first.";
    if (this.#isLoaded) this.#setExpanded(true);
    if (this.isEmpty || this.#isLoaded) return false;
    await this.#loadOptions();
    const selected = this.#options.find(({ term }) => term === this.termInput?.value);
    return this.#isOffline || (this.#options.length === 1 && selected?.text === this.input.value.trim());
  }

  // Discards the selection after a change to a control that the options depend on.
  handleLinkedChange(name) {
    if (!Object.values(JSON.parse(this.dataset.linkedFields)).includes(name)) return;
    this.#resetSelection();
    if (!this.isEmpty) this.#loadOptions();
  }

  #resetSelection() {
    this.#request?.abort();
    clearTimeout(this.#debounceTimer);
    this.#isLoaded = this.#isOffline = false;
    if (this.termInput) this.termInput.value = "";
    this.status.textContent = "";
  }

  #handleInput() {
    this.#resetSelection();
    this.input.ariaInvalid = null;
    this.#debounceTimer = setTimeout(() => this.#loadOptions(), DEBOUNCE_MS);
  }

  #handleFocus() {
    if (this.termInput?.value) return;
    if (this.#isLoaded) this.#setExpanded(true);
    else if (!this.isEmpty || "browsable" in this.dataset) this.#loadOptions();
  }

  // The list pushes the controls below it down, so closing it at once would move a clicked button.
  #closeAfterClick() {
    const close = () => document.activeElement === this.input || this.#setExpanded(false);
    if (!document.querySelector(":active")) return void close();
    document.addEventListener("click", () => setTimeout(close), { once: true });
  }

  async #fetchOptions(text, signal) {
    const url = new URL(this.dataset.url, location);
    url.searchParams.set("text", text);
    for (const [parameter, name] of Object.entries(JSON.parse(this.dataset.linkedFields))) {
      url.searchParams.set(parameter, this.input.form.elements[name].value);
    }
    const signals = [AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])];
    return (await fetch(url, { signal: AbortSignal.any(signals) })).json();
  }

  async #loadOptions() {
    this.#resetSelection();
    const { signal } = (this.#request = new AbortController());
    let result = { options: [], default: null, message: "" };
    try {
      if (!this.isEmpty || "browsable" in this.dataset) {
        result = await this.#fetchOptions(this.input.value, signal);
      }
      this.#isLoaded = true;
    } catch {
      if (signal.aborted) return;
      this.#isOffline = true;
      result.message = "The server does not answer. This value will be checked when it is saved.";
    }
    this.#options = result.options;
    this.#message = result.message;
    this.listbox.replaceChildren(...this.#options.map((option, index) => this.#renderOption(option, index)));
    const defaultOption = this.#options.find(({ term }) => term === result.default);
    this.#displaySelection(this.chips ? undefined : defaultOption);
    this.#setExpanded(document.activeElement === this.input && (this.#options.length > 1 || !this.termInput?.value));
    this.#activate(this.isEmpty ? -1 : 0);
  }

  #renderOption({ text, detail }, index) {
    const properties = { id: `${this.listbox.id}-${index}`, role: "option" };
    return createElement("li", properties, createElement("b", {}, text), " ", createElement("small", {}, detail));
  }

  #displaySelection(option) {
    if (!option) return void (this.status.textContent = this.#message);
    this.termInput.value = option.term;
    const prefix = "browsable" in this.dataset ? "" : "Understood as ";
    this.status.replaceChildren(prefix, createElement("b", {}, option.text), option.detail && ` · ${option.detail}`);
    this.#notifyForm(this.termInput);
  }

  #notifyForm(element) {
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #setExpanded(isExpanded) {
    this.listbox.hidden = !isExpanded || !this.#options.length;
    this.input.ariaExpanded = String(!this.listbox.hidden);
    if (this.listbox.hidden) this.input.removeAttribute("aria-activedescendant");
    else this.listbox.scrollIntoView({ block: "nearest" });
  }

  #activate(index) {
    this.#activeIndex = index;
    for (const [position, item] of [...this.listbox.children].entries()) {
      item.ariaSelected = String(position === index);
    }
    const item = this.listbox.children[index];
    if (!item || this.listbox.hidden) return;
    this.input.setAttribute("aria-activedescendant", item.id);
    item.scrollIntoView({ block: "nearest" });
  }

  #select(option) {
    this.#resetSelection();
    this.#setExpanded(false);
    this.input.value = this.chips ? "" : option.text;
    this.#isLoaded = !this.chips;
    if (this.chips) this.#addChip(option);
    else this.#displaySelection(option);
  }

  #addChip({ term, text }) {
    if ([...this.chips.querySelectorAll("input")].some(({ value }) => value === term)) return;
    const buttonProperties = { type: "button", className: "button quiet small", ariaLabel: `Remove ${text}` };
    this.chips.append(
      createElement(
        "li",
        { className: "choice" },
        createElement("input", { type: "hidden", name: this.dataset.name, value: term }),
        createElement("span", { title: term }, text),
        createElement("button", buttonProperties, "×"),
      ),
    );
    this.#notifyForm(this.chips);
  }

  #handleClick(target) {
    const item = target.closest("[role=option]");
    if (item) this.#select(this.#options[[...this.listbox.children].indexOf(item)]);
    if (target.dataset.prefill) {
      this.input.value = target.dataset.prefill;
      this.input.focus();
      this.#notifyForm(this.input);
    }
    if (!target.closest("[data-chips] button")) return;
    target.closest("li").remove();
    this.input.focus();
    this.#notifyForm(this.chips);
  }

  // A pasted list adds each line that is unambiguous, and names the others.
  async #handlePaste(event) {
    const lines = event.clipboardData.getData("text").split("\n").map((line) => line.trim()).filter(Boolean);
    if (!this.chips || lines.length < 2) return;
    event.preventDefault();
    const unresolvedLines = [];
    for (const line of lines) {
      const result = await this.#fetchOptions(line).catch(() => null);
      if (result?.default) this.#addChip(result.options.find(({ term }) => term === result.default));
      else unresolvedLines.push(line);
    }
    this.status.textContent = unresolvedLines.length ? `Add these one by one: ${unresolvedLines.join("; ")}` : "";
  }

  #handleKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.#options.length) {
      const index = this.#activeIndex + (this.listbox.hidden ? 0 : step);
      this.#setExpanded(true);
      this.#activate(Math.max(0, Math.min(index, this.#options.length - 1)));
    } else if (event.key === "Escape" && !this.listbox.hidden) {
      event.stopPropagation();
      this.#setExpanded(false);
    } else if (event.key === "Enter") {
      if (!event.repeat) this.#handleEnter();
    } else return;
    event.preventDefault();
  }

  // Enter selects the active option. It submits only a term that is already displayed.
  async #handleEnter() {
    const option = this.#isLoaded && !this.listbox.hidden && this.#options[this.#activeIndex];
    if (option && option.term !== this.termInput?.value) return this.#select(option);
    if (!this.isEmpty && (this.isResolved || (await this.resolve()))) {
      this.#setExpanded(false);
      this.input.form.querySelector("[data-default-submit]")?.click();
    } else if (this.isEmpty) this.resolve();
  }
}

customElements.define("term-editor", TermEditor);

const findEditors = (form) => [...(form?.querySelectorAll("term-editor") ?? [])];

document.addEventListener("input", ({ target }) => {
  for (const editor of findEditors(target.form)) editor.handleLinkedChange(target.name);
});

// A button with data-saves-terms waits until each visible editor has displayed its term.
document.addEventListener(
  "submit",
  async (event) => {
    const { target: form, submitter } = event;
    if (!submitter || !("savesTerms" in submitter.dataset)) return;
    const isRequired = submitter.dataset.savesTerms === "required";
    const editor = findEditors(form).find(
      (candidate) => candidate.checkVisibility() && (!candidate.isResolved || (isRequired && candidate.isEmpty)),
    );
    if (!editor) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (await editor.resolve()) form.requestSubmit(submitter);
  },
  { capture: true },
);
