/** The files that this page is sending, a few at a time, each with a row that shows how it goes. */

import { api } from "../lib/api.js";
import { part, stamp } from "../lib/dom.js";
import { refreshLiveParts } from "../lib/live.js";
import { clock } from "../lib/time.js";
import { upload } from "./upload.js";

const AT_ONCE = 2;

export class Transfers {
  #url;
  /** @type {(() => Promise<void>)[]} */
  #waiting = [];
  #running = 0;
  /** @type {Set<string>} the ids of the uploads being sent */
  #sending = new Set();

  /** @param {string} url where uploads begin */
  constructor(url) {
    this.#url = url;
    // The server lists every unfinished upload, and cannot know which of them this page is sending.
    document.addEventListener("refreshed", () => this.#hideTwins());
    addEventListener("beforeunload", (event) => this.#running && event.preventDefault());
  }

  /** @param {File} file */
  add(file) {
    const row = stamp(document, "transfer");
    const stop = new AbortController();
    part(row, "name").textContent = file.name;
    part(row, "cancel").addEventListener("click", () => (stop.abort(), row.remove()));
    part(document, "sending").append(row);
    this.#waiting.push(() => this.#send(file, row, stop.signal));
    this.#work();
  }

  async #work() {
    if (this.#running >= AT_ONCE) return;
    this.#running++;
    for (let send; (send = this.#waiting.shift());) await send();
    this.#running--;
  }

  /**
   * @param {File} file
   * @param {HTMLElement} row
   * @param {AbortSignal} signal
   */
  async #send(file, row, signal) {
    const status = part(row, "status");
    let id = "";
    /** @type {import("./upload.js").Listener} */
    const listener = {
      begun: (begun) => (this.#sending.add((id = String(begun.id))), this.#hideTwins()),
      progress: progressIn(row, file.size),
      stalled: () => (status.textContent = "The connection is lost. Trying again…"),
    };
    try {
      await upload(file, this.#url, listener, signal);
      row.remove();
    } catch (error) {
      if (signal.aborted && id) await api(`${this.#url}${id}/`, "DELETE").catch(() => {});
      Object.assign(status, { className: "error", textContent: /** @type {Error} */ (error).message });
      part(row, "bar").hidden = true;
      part(row, "cancel").textContent = "Dismiss";
    }
    this.#sending.delete(id);
    await refreshLiveParts().catch(() => {});
  }

  #hideTwins() {
    for (const id of this.#sending) document.querySelector(`[data-upload="${id}"]`)?.remove();
  }
}

/**
 * @param {HTMLElement} row
 * @param {number} size
 * @returns {(received: number) => void}
 */
function progressIn(row, size) {
  /** @type {{at: number, received: number} | undefined} */
  let first;
  return (received) => {
    first ??= { at: performance.now(), received };
    const leftMs = ((performance.now() - first.at) * (size - received)) / (received - first.received);
    const left = Number.isFinite(leftMs) ? ` · ${clock(leftMs + 999)} left` : "";
    part(row, "bar", HTMLProgressElement).value = received / size;
    part(row, "status").textContent = `${Math.floor((100 * received) / size)}% sent${left}`;
  };
}
