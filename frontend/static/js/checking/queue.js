/** The stretches that the Check page has in hand, and the answers that are on their way to the server. */

import { isPassing } from "../lib/api.js";

/**
 * @typedef {import("../editor/scheme.js").Labelled} Labelled
 * @typedef {import("../lib/time.js").Span & {
 *   id: number, url: string, role: "checked" | "blind" | "starter",
 *   clip: import("../player/player.js").Clip, marks: readonly Labelled[], version?: number,
 * }} Stretch
 * @typedef {Omit<import("../editor/editor.js").Task, "clip"> &
 *   {running: boolean, more_soon: boolean, context_ms: number, stretches: Stretch[]}} Batch
 * @typedef {{labels: string[], marks: readonly Labelled[], active_ms: number}} Answer
 * @typedef {(url: string, body?: object) => Promise<any>} Call a POST if it has a body
 */

const MOST_REMEMBERED = 50;

export class Queue {
  /** The stretches still to check. The first is on screen. @type {Stretch[]} */
  ahead = [];
  /** Those that were answered on this page, oldest first. @type {Stretch[]} */
  behind = [];
  /** The server's latest response. @type {Batch | undefined} */
  batch;
  /** @type {{stretch: Stretch, answer: Answer}[]} */
  #unsent = [];
  #call;
  #nextUrl;

  /** @param {Call} call @param {string} nextUrl */
  constructor(call, nextUrl) {
    this.#call = call;
    this.#nextUrl = nextUrl;
  }

  /** Records an answer and moves on at once. `sync` sends it later. @param {Answer} answer */
  answer(answer) {
    const stretch = this.ahead.shift();
    if (!stretch) return;
    stretch.marks = answer.marks;
    this.behind = [...this.behind.slice(1 - MOST_REMEMBERED), stretch];
    this.#unsent.push({ stretch, answer });
  }

  back() {
    this.ahead.unshift(...this.behind.splice(-1));
  }

  /**
   * Sends the answers in order, and then asks for more stretches. It throws if it should be called again.
   * @param {(message: string) => void} refused is told of each answer that the server will never take
   */
  async sync(refused) {
    while (this.#unsent.length) {
      const [{ stretch, answer }] = this.#unsent;
      try {
        stretch.version = (await this.#call(stretch.url, { ...answer, version: stretch.version })).version;
      } catch (thrown) {
        const error = /** @type {Error & {status?: number}} */ (thrown);
        if (isPassing(error) || error.status === 401) throw error;
        this.behind = this.behind.filter((each) => each !== stretch); // the server may offer it afresh
        refused(error.message);
      }
      this.#unsent.shift();
    }
    /** @type {Batch} */
    const batch = await this.#call(this.#nextUrl, {});
    // Replace the prefetched stretches: they may have been withdrawn, or have a newer suggestion.
    const kept = this.ahead.filter((stretch, place) => !place || stretch.version);
    const known = new Set([...kept, ...this.behind].map(({ id }) => id));
    [this.batch, this.ahead] = [batch, [...kept, ...batch.stretches.filter(({ id }) => !known.has(id))]];
  }
}
