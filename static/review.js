// The review queue. The next card is prefetched and answers go through an outbox, so that neither
// an answer nor an undo waits for the server.

import "./card.js";
import { createElement, getElement, parseHtml } from "./dom.js";
import { guardButtons } from "./double_submission.js";
import { Outbox, RejectedError, ServerError, postForm } from "./outbox.js";
import { addNotice, clearConnectionNotice, removeNotice, showConnectionNotice } from "./review_notices.js";
import { SpareCards } from "./spare_cards.js";

// Few, because each answer changes which card is most useful, and a reservation blocks other raters.
const RESERVED_CARD_COUNT = 2;
// A server that is this late with the next card is treated as unreachable.
const SPARE_CARD_DELAY_MS = 3000;
const RETRY_DELAY_MS = 3000;
// An entry that fails on the server this often is dropped and reported, or it would block the rest.
const MAX_SERVER_ERRORS = 5;
const MAX_UNDO_DEPTH = 30;

const deck = getElement("deck");
const filterMenu = getElement("filters");
const outbox = new Outbox(deck.dataset.outbox);
const spareCards = new SpareCards(deck.dataset.spareUrl);
// The first card is the displayed one.
let cards = [];
// This page's answers as { card, entry }, the latest last.
let undoStack = [];
let isQueueEmpty = false;
let connectionError = null;
let serverErrorCount = 0;
let retryTimer;
let spareTimer;

const getKey = (card) => card.dataset.card;
const excludeCard = (list, card) => list.filter((other) => getKey(other) !== getKey(card));

// Requests run one at a time, so that the server receives answers and undos in their order.
let lastTask = Promise.resolve();
const enqueueTask = (task) => (lastTask = lastTask.then(task).then(handleSuccess, handleFailure));

function handleSuccess() {
  connectionError = null;
  render();
}

function handleFailure(error) {
  if (error instanceof RejectedError) return void addNotice("bad", error.message);
  connectionError = error;
  scheduleRetry();
  render();
}

function scheduleRetry() {
  clearTimeout(retryTimer);
  retryTimer = setTimeout(() => enqueueTask(synchronize), RETRY_DELAY_MS);
}

function takeSpareCard() {
  if (!cards.length && !isQueueEmpty && spareCards.count) cards = [spareCards.takeCard()];
}

function render() {
  clearTimeout(spareTimer);
  if (connectionError) takeSpareCard();
  else if (!cards.length && spareCards.count && !isQueueEmpty) {
    spareTimer = setTimeout(() => (takeSpareCard(), render()), SPARE_CARD_DELAY_MS);
  }
  renderConnectionState();
  const [card] = cards;
  const panelId = card || deck.hidden ? "" : isQueueEmpty ? "end" : connectionError ? "offline" : "loading";
  for (const id of ["end", "offline", "loading"]) getElement(id).hidden = id !== panelId;
  if (deck.firstElementChild !== (card ?? null)) displayCard(card);
  // The removed card had the focus.
  if (panelId && document.activeElement === document.body) getElement(panelId).focus();
  const canUndo = undoStack.length || document.querySelector("[data-reopen]");
  for (const button of document.querySelectorAll("[data-undo]")) button.disabled = !canUndo;
}

function renderConnectionState() {
  if (!connectionError) return clearConnectionNotice();
  const undoCount = outbox.entries.filter((entry) => entry.isUndo).length;
  const answerCount = outbox.entries.length - undoCount;
  showConnectionNotice(connectionError, { answerCount, undoCount, cardCount: cards.length + spareCards.count });
}

function displayCard(card) {
  deck.replaceChildren(...(card ? [card] : []));
  guardButtons(deck.parentElement);
  if (!card) return;
  card.focus({ preventScroll: true });
  scrollTo({ top: Math.min(scrollY, deck.parentElement.offsetTop - 8) });
}

// Updates the page around the deck from the server's response, and returns the card in it.
function applyResponse(html) {
  const fragment = parseHtml(html);
  for (const id of ["progress", "recent", "end"]) getElement(id).replaceWith(fragment.getElementById(id));
  const card = fragment.querySelector("[data-card]");
  if (card) spareCards.discardCard(getKey(card));
  return card;
}

// Sends all entries, and returns whether there were any.
async function flushOutbox() {
  let hasSent = false;
  // Read again at each step: the rater adds entries while a request is pending.
  for (let entry; (entry = outbox.entries[0]); ) {
    try {
      await postForm(entry.url, entry.fields);
    } catch (error) {
      const isPermanent = error instanceof ServerError && ++serverErrorCount >= MAX_SERVER_ERRORS;
      if (!isPermanent && !(error instanceof RejectedError)) throw error;
      reportRejection(entry, error);
    }
    serverErrorCount = 0;
    outbox.remove(entry);
    hasSent = true;
  }
  if (hasSent) refreshFilterMenu();
  return hasSent;
}

// A card whose answer can be corrected returns after the displayed one, with its input intact.
function reportRejection(entry, error) {
  const text = `Your ${entry.isUndo ? "undo" : "answer"} on ${entry.title} was not saved. ${error.message} `;
  const card = undoStack.find((item) => item.entry.fields.key === entry.fields.key)?.card;
  undoStack = undoStack.filter((item) => item.card !== card);
  const notice = addNotice("bad", text);
  if (!error.isCorrectable || entry.isUndo) return;
  if (!card) {
    const typed = [entry.fields.text, entry.fields.comment].filter(Boolean).join("”, “");
    const link = createElement("a", { href: entry.findingUrl ?? "" }, "Answer it again");
    return notice.append(typed && `You wrote “${typed}”. `, link);
  }
  notice.append("Its card comes back.");
  card.addEventListener("submit", () => removeNotice(notice), { once: true });
  Object.assign(card.querySelector("[data-error]"), { textContent: error.message, hidden: false });
  cards = excludeCard(cards, card).toSpliced(1, 0, card);
  render();
}

const buildHeldFields = () =>
  [...cards.map(getKey), ...outbox.entries.map((entry) => entry.card)].map((key) => ["held", key]);

async function fetchNextCard() {
  const card = applyResponse(await postForm(deck.dataset.nextUrl, buildHeldFields()));
  // While the request was pending, the same finding may have been displayed as a spare card.
  const isHeld = card && buildHeldFields().some(([, key]) => key === getKey(card));
  if (card && !isHeld) cards.push(card);
  // A pending entry may still change what is left.
  isQueueEmpty = !card && !outbox.entries.length;
  connectionError = null;
  render();
  return card;
}

// After an undo no card is needed, but the progress and the last answers have changed.
async function refreshProgress() {
  applyResponse(await postForm(deck.dataset.nextUrl, { without_card: "1" }));
}

// Answers go first in each round: the next card depends on them, and a quick rater never pauses.
async function synchronize() {
  let hasSent;
  do hasSent = await flushOutbox();
  while (cards.length < RESERVED_CARD_COUNT ? await fetchNextCard() : hasSent && (await refreshProgress()));
  if (!cards.length && "retry" in getElement("end").dataset) scheduleRetry();
  if (cards.length) spareCards.refill(buildHeldFields());
}

deck.addEventListener("submit", (event) => {
  event.preventDefault();
  const card = event.target;
  const fields = Object.fromEntries(new FormData(card, event.submitter));
  const entry = outbox.add({ url: card.getAttribute("action"), fields, ...card.dataset });
  card.querySelector("[data-error]").hidden = true;
  undoStack = [...undoStack, { card, entry }].slice(-MAX_UNDO_DEPTH);
  cards = excludeCard(cards, card);
  isQueueEmpty = false;
  render();
  enqueueTask(synchronize);
});

function restoreCard(card) {
  cards = [card, ...excludeCard(cards, card)];
  undoStack = undoStack.filter((item) => getKey(item.card) !== getKey(card));
  render();
}

function undoLastAnswer() {
  if (!undoStack.length) return reopenVerdict(document.querySelector("[data-reopen]"));
  const { card, entry } = undoStack.at(-1);
  // The answer may have arrived although its response was lost, so it is sent and then undone.
  outbox.add({ ...card.dataset, url: card.dataset.undoUrl, fields: { answer_key: entry.fields.key }, isUndo: true });
  restoreCard(card);
  enqueueTask(synchronize);
}

// Takes back an answer whose card this page does not have, which needs the server.
function reopenVerdict(button) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  removeNotice(getElement("undo-failure"));
  enqueueTask(async () => {
    try {
      await flushOutbox();
      restoreCard(applyResponse(await postForm(button.dataset.reopen, {})));
    } catch (error) {
      if (!(error instanceof RejectedError)) {
        addNotice("warn", "That answer was not taken back. Try again once the server answers.").id = "undo-failure";
      }
      throw error;
    } finally {
      button.ariaBusy = null;
    }
  });
}

// Reloads the menu's counts while it is open, unless that would discard a selection.
function refreshFilterMenu() {
  const isEdited = filterMenu.querySelector("select:focus, option:checked:not([selected], :first-child)");
  if (filterMenu.open && !isEdited) filterMenu.dispatchEvent(new Event("refresh"));
}

function advanceIntroduction(action) {
  const steps = [...document.querySelectorAll("[data-step]")];
  const nextStep = steps[steps.findIndex((step) => !step.hidden) + 1];
  if (nextStep && action === "next") {
    if (nextStep === steps.at(-1)) document.querySelector("[data-intro=next]").firstChild.data = "Start";
    return steps.forEach((step) => (step.hidden = step !== nextStep));
  }
  getElement("intro").remove();
  deck.hidden = false;
  guardButtons(deck);
  render();
  cards[0]?.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.reopen) reopenVerdict(button);
  if ("undo" in button.dataset) undoLastAnswer();
  if (button.dataset.intro) advanceIntroduction(button.dataset.intro);
});

filterMenu.addEventListener("toggle", refreshFilterMenu);
addEventListener("online", () => enqueueTask(synchronize));
addEventListener("beforeunload", (event) => {
  if (connectionError && outbox.entries.length) event.preventDefault();
});

enqueueTask(synchronize);
