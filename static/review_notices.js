// The notices above the review card: rejected answers and the state of the connection.

import { createElement, getElement } from "./dom.js";
import { SignedOutError } from "./outbox.js";

const container = getElement("notices");

export function addNotice(tone, ...content) {
  const notice = createElement("p", { className: `notice ${tone}` }, ...content);
  container.append(notice);
  container.hidden = false;
  return notice;
}

export function removeNotice(notice) {
  notice?.remove();
  container.hidden = !container.children.length;
}

export function clearConnectionNotice() {
  removeNotice(getElement("connection"));
}

export function showConnectionNotice(error, { answerCount, undoCount, cardCount }) {
  const isSignedOut = error instanceof SignedOutError;
  const sentences = [isSignedOut ? "You are signed out." : "The server does not answer."];
  if (answerCount) {
    const subject = answerCount === 1 ? "1 answer is" : `${answerCount} answers are`;
    sentences.push(`${subject} not saved yet, but kept in this browser.`);
  }
  if (undoCount) sentences.push("What you took back is kept too.");
  if (cardCount) sentences.push(`You can go on with ${cardCount} more card${cardCount === 1 ? "" : "s"}.`);
  const text = `${sentences.join(" ")} `;
  // A screen reader would repeat an unchanged notice.
  if (getElement("connection")?.firstChild.data === text) return;
  clearConnectionNotice();
  const signInLink = createElement("a", { href: container.dataset.signInUrl }, "Sign in again");
  addNotice("warn", text, isSignedOut ? signInLink : "Trying again…").id = "connection";
}
