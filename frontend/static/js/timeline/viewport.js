import { clamp } from "../lib/time.js";

/** @typedef {import("../lib/time.js").Span} Span */

const SHORTEST_MS = 1000;

/** The stretch of time in view, and where it falls on `width` pixels. */
export class Viewport {
  width = 1;

  /** @param {Span} whole */
  constructor(whole) {
    this.whole = whole;
    this.start_ms = whole.start_ms;
    this.end_ms = whole.end_ms;
  }

  get lengthMs() {
    return this.end_ms - this.start_ms;
  }

  get msPerPixel() {
    return this.lengthMs / this.width;
  }

  /** @param {number} ms */
  x(ms) {
    return (ms - this.start_ms) / this.msPerPixel;
  }

  /** @param {number} x */
  ms(x) {
    return this.start_ms + x * this.msPerPixel;
  }

  /**
   * Shows `lengthMs` of time with `ms` at `share` of the width, as nearly as the whole allows.
   * @param {number} ms
   * @param {number} share
   * @param {number} lengthMs
   */
  place(ms, share, lengthMs) {
    const length = Math.min(Math.max(lengthMs, SHORTEST_MS), this.whole.end_ms - this.whole.start_ms);
    this.start_ms = clamp(ms - share * length, this.whole.start_ms, this.whole.end_ms - length);
    this.end_ms = this.start_ms + length;
  }
}
