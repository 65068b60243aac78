import { isPassing } from "../lib/api.js";

const DELAY_MS = 300;
const RETRY_MS = [500, 1000, 2000, 4000];

/** Calls `save` soon after each change, one call at a time and until it works, and shows how that goes. */
export class Autosave {
  #save;
  #status;
  #dirty = false;
  #failures = 0;
  #timer = 0;
  /** @type {Promise<void> | null} */
  #running = null;

  /**
   * @param {HTMLElement} status
   * @param {() => Promise<unknown>} save sends the present state. It throws an error whose `status` is
   *   4xx to give up; after any other error it is called again.
   */
  constructor(status, save) {
    this.#save = save;
    this.#status = status;
    /** What the person reads while the server is out of reach. */
    this.offlineText = "Not saved yet. Trying again…";
    addEventListener("online", () => this.flush());
    document.addEventListener("visibilitychange", () => this.flush());
    addEventListener("beforeunload", (event) => {
      if (["saving", "offline"].includes(status.dataset.state ?? "")) event.preventDefault();
    });
  }

  /** @param {{quietly?: boolean}} [options] quietly, for changes that are not the person's own edits */
  changed({ quietly = false } = {}) {
    this.#dirty = true;
    if (!quietly && !this.#failures) this.#show("saving", "Saving…");
    // Further changes do not restart the timer, or steady typing would never be saved.
    this.#timer ||= setTimeout(() => this.flush(), DELAY_MS);
  }

  saved() {
    this.#show("saved", "Saved");
  }

  /** Saves now, and says whether everything is on the server. */
  async flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    await (this.#running ??= this.#drain().finally(() => (this.#running = null)));
    return !this.#dirty;
  }

  async #drain() {
    while (this.#dirty) {
      this.#dirty = false;
      try {
        await this.#save();
      } catch (error) {
        this.#dirty = true;
        return this.#failed(/** @type {Error & {status?: number}} */ (error));
      }
      this.#failures = 0;
      if (!this.#dirty) this.saved();
      if (this.#timer) return;
    }
  }

  /** @param {Error & {status?: number}} error */
  #failed(error) {
    this.#failures++;
    if (isPassing(error)) this.#show("offline", this.offlineText);
    else if (error.status === 401) this.#show("offline", "Not saved yet. Sign in again in another tab.");
    else return this.#show("refused", `Not saved. ${error.message}`);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), RETRY_MS[Math.min(this.#failures, RETRY_MS.length) - 1]);
  }

  /**
   * @param {"saving" | "saved" | "offline" | "refused"} state
   * @param {string} text
   */
  #show(state, text) {
    this.#status.dataset.state = state;
    if (this.#status.textContent !== text) this.#status.textContent = text;
  }
}
