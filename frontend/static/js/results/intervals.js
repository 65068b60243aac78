import { part, stamp } from "../lib/dom.js";
import { clock, indexAfter } from "../lib/time.js";
import { percent } from "./layers.js";

/** The list beside the player: the intervals of the best answer there is, with what people wrote. */
export class IntervalList {
  /** @type {import("./data.js").Mark[]} */
  #marks = [];
  /** @type {Element | undefined} */
  #current;

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Player} player
   * @param {string[]} openQuestions those that are answered in people's own words
   */
  constructor(root, player, openQuestions) {
    this.root = root;
    this.player = player;
    this.openQuestions = openQuestions;
    this.list = part(root, "list");
    player.addEventListener("frame", () => this.#follow());
  }

  /** @param {import("./data.js").Results} results */
  load({ layers: [best] }) {
    this.#marks = best?.marks ?? [];
    part(this.root, "title").textContent = best?.name ?? "Intervals";
    part(this.root, "count").textContent = best
      ? `${this.#marks.length} interval${this.#marks.length === 1 ? "" : "s"}`
      : "";
    part(this.root, "unmarked").hidden = Boolean(best);
    this.list.replaceChildren(...this.#marks.map((mark) => this.#entry(mark)));
    this.#follow();
  }

  /** @param {import("./data.js").Mark} mark */
  #entry({ start_ms, end_ms, score, answers }) {
    const entry = stamp(this.root, "entry");
    const text = this.openQuestions.map((question) => answers[question]).find(Boolean) ?? "";
    part(entry, "start").textContent = clock(start_ms);
    part(entry, "text").textContent = text.split(" | ")[0];
    part(entry, "length").textContent = `${((end_ms - start_ms) / 1000).toFixed(1)} s`;
    part(entry, "score").textContent = score === null ? "" : percent(score);
    part(entry, "text").title = text;
    entry.addEventListener("click", () => this.player.seekMs(start_ms));
    return entry;
  }

  #follow() {
    const middleMs = (this.player.ms + this.player.endMs) / 2;
    const index = indexAfter(this.#marks, middleMs);
    const entry = this.#marks[index]?.start_ms < this.player.endMs ? this.list.children[index] : undefined;
    if (entry === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current = entry;
    if (!(entry instanceof HTMLElement)) return;
    entry.setAttribute("aria-current", "true");
    // scrollIntoView would move the page as well.
    if (!this.list.matches(":hover")) this.list.scrollTop = entry.offsetTop - this.list.clientHeight / 2;
  }
}
