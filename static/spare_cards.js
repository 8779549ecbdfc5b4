// Cards that are not reserved, and are displayed only while the server does not answer.

import { parseHtml } from "./dom.js";
import { postForm } from "./outbox.js";

const MIN_CARD_COUNT = 10;
// After this long, other raters have probably answered many of them.
const TTL_MS = 10 * 60_000;

export class SpareCards {
  #url;
  #cards = [];
  #expiresAt = 0;
  #isLoading = false;
  // Whether the server had no more than it sent.
  #isExhaustive = false;
  // Keys that a pending response may still contain.
  #usedKeys = new Set();

  constructor(url) {
    this.#url = url;
  }

  get count() {
    return this.#cards.length;
  }

  takeCard() {
    const [card] = this.#cards;
    if (card) this.discardCard(card.dataset.card);
    return card;
  }

  discardCard(key) {
    this.#usedKeys.add(key);
    this.#cards = this.#cards.filter((card) => card.dataset.card !== key);
  }

  // Replaces the cards if they are too few or too old. `heldFields` name the findings to exclude.
  async refill(heldFields) {
    const hasEnough = this.#isExhaustive || this.count >= MIN_CARD_COUNT;
    if (this.#isLoading || (hasEnough && Date.now() < this.#expiresAt)) return;
    this.#isLoading = true;
    this.#usedKeys.clear();
    try {
      const cards = [...parseHtml(await postForm(this.#url, heldFields)).querySelectorAll("[data-card]")];
      this.#cards = cards.filter((card) => !this.#usedKeys.has(card.dataset.card));
      this.#isExhaustive = cards.length <= MIN_CARD_COUNT;
      this.#expiresAt = Date.now() + TTL_MS;
    } catch {
      // The queue's own requests report a lost connection, and the next answer retries this one.
    } finally {
      this.#isLoading = false;
    }
  }
}
