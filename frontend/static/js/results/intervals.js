import { part, stamp } from "../lib/dom.js";
import { clock } from "../lib/time.js";
import { partsOf, TRUTH } from "./data.js";
import { count, percent, swatch } from "./wording.js";

const POINT_LINGERS_MS = 1000;

/** @typedef {import("./data.js").Mark & {label: import("./data.js").Label}} Entry */

/** The list beside the player: the marks of the best answer there is, with what people wrote. */
export class IntervalList {
  /** @type {Entry[]} */
  #marks = [];
  /** @type {Element | undefined} */
  #current;

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Player} player
   */
  constructor(root, player) {
    this.root = root;
    this.player = player;
    this.list = part(root, "list");
    player.addEventListener("frame", () => this.#follow());
  }

  /**
   * @param {import("./data.js").Results} results
   * @param {string | undefined} model the key of the one that stands in where nothing is known
   */
  load(results, model) {
    const sources = [TRUTH, model, results.layers[0]?.key].map((source) => partsOf(results, source));
    const parts = sources.find(({ length }) => length) ?? [];
    const best = (parts.find(({ layer }) => layer.kind === "corrected") ?? parts.at(0))?.layer;
    this.#marks = parts
      .flatMap(({ label, layer }) => layer.marks.map((mark) => ({ ...mark, label })))
      .sort((a, b) => a.start_ms - b.start_ms);
    part(this.root, "title").textContent = best?.name ?? "Marks";
    part(this.root, "count").textContent = best ? count(this.#marks.length, "mark") : "";
    const meaning = best?.kind === "model" ? "how sure the model is" : "how many people agree";
    part(this.root, "scores").textContent = `The percentage is ${meaning}.`;
    part(this.root, "scores").hidden = this.#marks.every(({ score }) => score === null);
    part(this.root, "unmarked").hidden = Boolean(best);
    this.list.replaceChildren(...this.#marks.map((mark) => this.#entry(mark, results.labels.length > 1)));
    this.#follow();
  }

  /**
   * @param {Entry} mark
   * @param {boolean} named
   */
  #entry({ start_ms, end_ms, score, answers, label }, named) {
    const entry = stamp(this.root, "entry");
    const text = label.open_questions.map((question) => answers[question]).find(Boolean) ?? "";
    part(entry, "start").textContent = clock(start_ms);
    if (named) part(entry, "text").append(swatch(label), label.name, text && ": ");
    part(entry, "text").append(text.split(" | ")[0]);
    if (start_ms < end_ms) part(entry, "length").textContent = `${((end_ms - start_ms) / 1000).toFixed(1)} s`;
    part(entry, "score").textContent = score === null ? "" : percent(score);
    part(entry, "text").title = text;
    entry.addEventListener("click", () => this.player.seekMs(start_ms));
    return entry;
  }

  #follow() {
    const { ms, endMs } = this.player;
    const index = this.#marks.findLastIndex(
      ({ start_ms, end_ms }) =>
        start_ms < endMs && (ms + endMs) / 2 < end_ms + (start_ms < end_ms ? 0 : POINT_LINGERS_MS),
    );
    const entry = this.list.children[index];
    if (entry === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current = entry;
    if (!(entry instanceof HTMLElement)) return;
    entry.setAttribute("aria-current", "true");
    // scrollIntoView would move the page as well.
    if (!this.list.matches(":hover")) this.list.scrollTop = entry.offsetTop - this.list.clientHeight / 2;
  }
}
