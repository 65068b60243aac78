import { gaps, totalMs, unite } from "../lib/time.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {{watched: Span[], active_ms: number, position_ms?: number | null}} EffortSoFar
 */

const FASTEST_WATCHING = 2;
/** If two frames in a row are further apart than this, the time between them was not watched. */
const LONGEST_LEAP_MS = 2000;
const IDLE_MS = 30_000;
const TICK_MS = 1000;

/** What has been watched, and for how long the person has been at work. Fires `watched` and `tick`. */
export class Effort extends EventTarget {
  /** @type {Span[]} */
  watched = [];
  active_ms = 0;
  /** Where the latest of the earlier sittings stopped. */
  leftAt_ms = 0;
  #player;
  #lastInput = -Infinity;

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super();
    this.#player = player;
    player.addEventListener("played", (event) => {
      const span = /** @type {CustomEvent<Span>} */ (event).detail;
      if (!this.tooFast && totalMs([span]) <= LONGEST_LEAP_MS)
        this.include({ watched: [span], active_ms: 0 });
    });
    for (const input of ["keydown", "pointerdown", "pointermove"]) {
      addEventListener(input, () => (this.#lastInput = performance.now()), { capture: true });
    }
    document.addEventListener("visibilitychange", () => document.hidden && player.pause());
    setInterval(() => this.#tick(), TICK_MS);
  }

  get tooFast() {
    return this.#player.speed > FASTEST_WATCHING;
  }

  get unwatched() {
    return gaps(this.watched, this.#player.clip);
  }

  /** @returns {EffortSoFar} */
  get progress() {
    return { watched: this.watched, active_ms: this.active_ms, position_ms: this.#player.ms };
  }

  reset() {
    [this.watched, this.active_ms, this.leftAt_ms] = [[], 0, 0];
  }

  /** @param {EffortSoFar} more from playing, another tab or an earlier sitting */
  include({ watched, active_ms, position_ms }) {
    if (active_ms >= this.active_ms) this.leftAt_ms = position_ms ?? this.leftAt_ms;
    this.watched = unite([...this.watched, ...watched]);
    this.active_ms = Math.max(this.active_ms, active_ms);
    this.dispatchEvent(new Event("watched"));
  }

  #tick() {
    const present = this.#player.playing || performance.now() - this.#lastInput < IDLE_MS;
    if (document.hidden || !present) return;
    this.active_ms += TICK_MS;
    this.dispatchEvent(new Event("tick"));
  }
}
