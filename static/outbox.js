// Answers and undos wait in localStorage until the server has them, so that a lost connection, a
// closed tab or an expired session loses none. Each has an idempotency key, so a retry is harmless.

// Long enough for a slow phone. After that, a retry is more likely to succeed.
const TIMEOUT_MS = 20_000;

export class SignedOutError extends Error {}
// The request is invalid and is not retried. `isCorrectable` if other input could succeed.
export class RejectedError extends Error {
  isCorrectable = false;
}
export class ServerError extends Error {}

// Read for each request, because signing in again in another tab changes it.
const getCsrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export async function postForm(url, fields) {
  const response = await fetch(url, {
    method: "POST",
    body: new URLSearchParams(fields),
    headers: { "X-CSRFToken": getCsrfToken() },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.redirected || response.status === 403) throw new SignedOutError();
  if (response.status === 422) throw Object.assign(new RejectedError(await response.text()), { isCorrectable: true });
  if (response.status === 404) throw new RejectedError("It is no longer open to you.");
  if ([400, 413, 500].includes(response.status)) throw new ServerError(`The server failed with status ${response.status}.`);
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  return response.text();
}

// An entry is { url, fields, card, title, at }, and an undo also has isUndo.
export class Outbox {
  constructor(owner) {
    // One storage item per entry, so that two tabs never overwrite each other's.
    this.prefix = `answer:${owner}:`;
  }

  // Stores `request` after all other entries, and returns its entry.
  add(request) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const at = Math.max(Date.now(), (this.entries.at(-1)?.at ?? 0) + 1);
    const entry = { ...request, fields: { ...request.fields, key }, at };
    localStorage.setItem(this.prefix + key, JSON.stringify(entry));
    return entry;
  }

  remove(entry) {
    localStorage.removeItem(this.prefix + entry.fields.key);
  }

  get entries() {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(this.prefix))
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .sort((first, second) => first.at - second.at);
  }
}
