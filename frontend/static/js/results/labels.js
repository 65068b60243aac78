import { part, stamp } from "../lib/dom.js";
import { partsOf, TRUTH } from "./data.js";
import { count, figure, percent, swatch } from "./wording.js";

/** The two ways to open a label: a menu, and a card for each under the lanes. It fires `change`. */
export class LabelChoice extends EventTarget {
  /**
   * @param {HTMLElement} root
   * @param {string} key of the open label; empty for all of them
   */
  constructor(root, key) {
    super();
    this.root = root;
    this.key = key;
    this.menu = part(root, "label", HTMLSelectElement);
    onChoice(this.menu, () => this.open(this.menu.value));
    part(root, "all-labels").addEventListener("click", () => this.open(""));
  }

  /** @param {string} key */
  open(key) {
    this.key = key;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Opens the label before or after the open one. All labels lie between the last and the first.
   * @param {1 | -1} direction
   */
  step(direction) {
    const keys = [...this.menu.options].map(({ value }) => value);
    if (keys.length > 2) this.open(keys[(keys.indexOf(this.key) + direction + keys.length) % keys.length]);
  }

  /**
   * @param {import("./data.js").Results} results
   * @param {string | undefined} model the key of the one whose figures the cards give
   */
  show(results, model) {
    const { labels, label } = results;
    const options = labels.map(({ name, key }) => new Option(name, key));
    this.menu.replaceChildren(new Option(`All ${labels.length} labels`, ""), ...options);
    this.menu.value = label ?? "";
    this.menu.hidden = labels.length < 2;
    part(this.root, "all-labels").hidden = this.menu.hidden || !label;

    const [truth, predicted] = [TRUTH, model].map(
      (source) => new Map(partsOf(results, source).map(({ label, layer }) => [label, layer])),
    );
    const cards = label ? [] : labels.map((each) => this.#card(each, truth.get(each), predicted.get(each)));
    part(this.root, "cards").replaceChildren(...cards);
  }

  /**
   * @param {import("./data.js").Label} label
   * @param {import("./data.js").Layer} [truth]
   * @param {import("./data.js").Layer} [predicted]
   */
  #card(label, truth, predicted) {
    const card = stamp(this.root, "card");
    const marks = (truth ?? predicted)?.marks.length;
    const noun = `${truth ? "" : "predicted "}${label.kind === "point" ? "point" : "mark"}`;
    const share = marks && label.share !== null ? `, ${percent(label.share)} of the time` : "";
    part(card, "name").append(swatch(label), label.name);
    part(card, "amount").textContent = marks === undefined ? "Not seen" : count(marks, noun) + share;
    card.classList.toggle("unmarked", !marks);

    const { frame_f1, event_f1, trivial_f1 } = predicted?.comparison ?? {};
    const f1 = frame_f1 ?? event_f1 ?? null;
    if (label.agreement !== null)
      part(card, "agreement").textContent = `People agree: F1 ${figure(label.agreement)}`;
    if (f1 !== null) {
      part(card, "model").textContent =
        `Model F1 ${figure(f1)}; marking everything:\u00a0${figure(trivial_f1)}`;
      part(card, "model").classList.toggle("caution", f1 <= (trivial_f1 ?? 0));
    }
    card.addEventListener("click", () => this.open(label.key));
    return card;
  }
}

/**
 * A menu that was clicked gives up the focus, or it would swallow the page's shortcuts.
 * @param {HTMLSelectElement} menu
 * @param {() => void} chosen
 */
export function onChoice(menu, chosen) {
  let byPointer = false;
  menu.addEventListener("pointerdown", () => (byPointer = true));
  menu.addEventListener("keydown", () => (byPointer = false));
  menu.addEventListener("change", () => {
    if (byPointer) menu.blur();
    chosen();
  });
}
