import { part, stamp } from "../lib/dom.js";
import { clamp, clock, msToFrame } from "../lib/time.js";
import { seriesColour } from "../timeline/colours.js";
import { answersOf, isPoint, unanswered } from "./marks.js";

/** @typedef {import("./marks.js").Mark} Mark */

/** More cards than this would slow down every key press. */
const SHOWN = 40;

/** A card for each mark near the chosen one. The chosen mark's card holds the form. */
export class Cards {
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();
  #editor;
  /** The index of the first mark that has a card. */
  #first = 0;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    part(editor.root, "earlier").addEventListener("click", () => this.#turnTo(this.#first - 1));
    part(editor.root, "later").addEventListener("click", () => this.#turnTo(this.#first + SHOWN));
  }

  /** Cards are kept and changed in place, so that typing and the focus are never interrupted. */
  render() {
    const { root, model, form } = this.#editor;
    const { marks, chosen } = model;
    const at = chosen ? marks.indexOf(chosen) : this.#first;
    if (at < this.#first || at >= this.#first + SHOWN) this.#first = at - SHOWN / 2;
    this.#first = clamp(this.#first, 0, marks.length - SHOWN);
    const shown = marks.slice(this.#first, this.#first + SHOWN);
    this.#offer("earlier", this.#first);
    this.#offer("later", marks.length - this.#first - shown.length);

    const ids = new Set(shown.map((mark) => mark.id));
    if (!chosen || !this.#cards.get(chosen.id)?.contains(form.root)) root.append(form.root);
    for (const [id, card] of this.#cards) {
      if (!ids.has(id) && this.#cards.delete(id)) card.remove();
    }
    const list = part(root, "cards");
    let next = list.firstElementChild;
    shown.forEach((mark, index) => {
      const card = this.#cards.get(mark.id) ?? this.#newCard(mark.id);
      if (card === next) next = card.nextElementSibling;
      else list.insertBefore(card, next);
      this.#fillCard(card, mark, this.#first + index, mark === chosen);
    });
    if (chosen) this.#open(chosen);
  }

  /** @type {(side: "earlier" | "later", count: number) => void} */
  #offer(side, count) {
    Object.assign(part(this.#editor.root, side), { hidden: !count, textContent: `${count} ${side}` });
  }

  /** @param {number} index */
  #turnTo(index) {
    const { model } = this.#editor;
    this.#choose(model.marks[index].id);
  }

  /** @param {string} id */
  #choose(id) {
    const { model, player } = this.#editor;
    model.choose(id);
    if (model.chosen) player.seekMs(model.chosen.start_ms);
  }

  /** @param {string} id */
  #newCard(id) {
    const card = stamp(this.#editor.root, "card");
    part(card, "heading").addEventListener("click", () => this.#choose(id));
    this.#cards.set(id, card);
    return card;
  }

  /** @type {(card: HTMLElement, mark: Mark, index: number, chosen: boolean) => void} */
  #fillCard(card, mark, index, chosen) {
    const { model, player } = this.#editor;
    const { scheme } = model;
    const { name, colour } = scheme.label(mark.label);
    const [first, after] = [mark.start_ms, mark.end_ms].map((ms) => msToFrame(ms, player.clip.fps));
    const length = `${((mark.end_ms - mark.start_ms) / 1000).toFixed(1)} s`;
    const missing = unanswered(mark, scheme).length;
    const texts = {
      number: scheme.single ? String(index + 1) : name,
      times: clock(mark.start_ms, 2) + (isPoint(mark) ? "" : ` – ${clock(mark.end_ms, 2)}`),
      frames: isPoint(mark) ? `frame ${first}` : `frames ${first}–${after - 1} · ${length}`,
      missing: missing ? `${missing} to answer` : "",
      summary: chosen ? "" : answersOf(mark, scheme).join(" · "),
    };
    const signature = JSON.stringify([texts, chosen]);
    if (card.dataset.shows === signature) return;
    card.dataset.shows = signature;
    for (const [name, text] of Object.entries(texts)) part(card, name).textContent = text;
    card.style.setProperty("--colour", scheme.single ? seriesColour(index) : colour);
    part(card, "heading").ariaExpanded = String(chosen);
  }

  /** @param {Mark} mark */
  #open(mark) {
    const { root, form } = this.#editor;
    const card = this.#cards.get(mark.id);
    form.fill(mark);
    if (!card || card.contains(form.root)) return;
    card.append(form.root);
    // Only the list scrolls: on a phone, scrolling the page would take the buttons from under the thumb.
    const list = part(root, "scroll");
    list.scrollTop = clamp(list.scrollTop, 0, card.offsetTop);
    list.scrollTop = Math.max(
      list.scrollTop,
      card.offsetTop - Math.max(0, list.clientHeight - card.offsetHeight),
    );
  }
}
