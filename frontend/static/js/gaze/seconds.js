import { api } from "../lib/api.js";
import { element } from "../lib/dom.js";

/**
 * @typedef {[number, number]} Point shares of the picture, from its top left
 * @typedef {{points: Point[], true_points: Point[][], heat: HTMLImageElement}} Second
 */

const BLOCK_S = 10;
const RETRY_MS = 2000;

/** A video's gaze, fetched a block at a time. Only the blocks around the one in use are kept. */
export class GazeSeconds {
  /** @type {Map<number, Map<number, Second>>} */
  #blocks = new Map();
  #fetching = false;

  /**
   * @param {string} url
   * @param {() => void} onArrival
   */
  constructor(url, onArrival) {
    this.url = url;
    this.onArrival = onArrival;
  }

  /**
   * One second's gaze. It is undefined until it has been fetched, and for private time.
   * @param {number} second
   */
  at(second) {
    const block = Math.floor(second / BLOCK_S);
    for (const held of this.#blocks.keys()) if (Math.abs(held - block) > 1) this.#blocks.delete(held);
    const wanted = [block, block + 1].find((index) => !this.#blocks.has(index));
    if (wanted !== undefined && !this.#fetching) this.#fetch(wanted);
    return this.#blocks.get(block)?.get(second);
  }

  /** One request runs at a time, or a drag along the timeline would ask for all that it passes. */
  async #fetch(/** @type {number} */ block) {
    this.#fetching = true;
    try {
      const span = `start_ms=${1000 * BLOCK_S * block}&end_ms=${1000 * BLOCK_S * (block + 1)}`;
      const seconds = new Map();
      for (const row of await api(`${this.url}?${span}`)) {
        const heat = element("img", { src: row.heat });
        await heat.decode();
        seconds.set(row.second, { ...row, heat });
      }
      this.#blocks.set(block, seconds);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS)); // the server may be restarting
    }
    this.#fetching = false;
    this.onArrival();
  }
}
