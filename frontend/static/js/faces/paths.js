import { api } from "../lib/api.js";

/**
 * @typedef {import("./drawing.js").Box} Box
 * @typedef {{kind: "found" | "drawn", id: number, first_frame: number, boxes: (Box | null)[]}} Path
 */

const WINDOW_S = 30;

/** Where a video's boxes are, frame by frame. It holds the half minute that is playing, and the next. */
export class Paths {
  /** @type {Map<number, Path[]>} */
  #windows = new Map();

  /**
   * @param {string} url
   * @param {number} fps
   * @param {() => void} onLoad
   */
  constructor(url, fps, onLoad) {
    this.url = url;
    this.fps = fps;
    this.onLoad = onLoad;
  }

  /** @param {number} frame */
  at(frame) {
    const number = Math.floor(frame / this.fps / WINDOW_S);
    for (const held of this.#windows.keys()) if (Math.abs(held - number) > 1) this.#windows.delete(held);
    for (const wanted of [number, number + 1]) if (!this.#windows.has(wanted)) this.#load(wanted);
    return (this.#windows.get(number) ?? []).flatMap(({ kind, id, first_frame, boxes }) => {
      const box = boxes[frame - first_frame];
      return box ? [{ kind, id, box }] : [];
    });
  }

  reload() {
    for (const number of this.#windows.keys()) this.#load(number);
  }

  /** @param {number} number */
  async #load(number) {
    this.#windows.set(number, this.#windows.get(number) ?? []);
    try {
      this.#windows.set(number, (await api(`${this.url}?start_ms=${1000 * WINDOW_S * number}`)).paths);
      this.onLoad();
    } catch {
      this.#windows.delete(number); // the next frame asks again
    }
  }
}
