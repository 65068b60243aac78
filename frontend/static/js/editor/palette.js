import { element, part, stamp } from "../lib/dom.js";
import { spanAt } from "../lib/time.js";
import { inkOn } from "../timeline/colours.js";
import { code, relabel } from "./actions.js";
import { isOpen, press } from "./coding.js";

/** @typedef {import("./scheme.js").Label} Label */

/** Up to this many labels are taken in at a glance. */
const FEW_LABELS = 12;
/** The letters that fit on a narrow button. */
const SHORT_NAME = 16;

/** A button for each label, with its key. It is filled while the label is open, and tinted over its marks. */
export class Palette {
  /** @type {Map<Label, HTMLElement>} */
  #buttons = new Map();
  #editor;
  #root;
  #search;
  /** The id of a mark to relabel. While it is set, a label's key changes that mark and makes no new one. */
  #relabelling = "";
  #wasPlaying = false;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#root = part(editor.root, "palette");
    this.#search = part(this.#root, "search", HTMLInputElement);
    this.#search.addEventListener("input", () => this.#filter());
    this.#search.addEventListener("keydown", (event) => {
      if (!["Enter", "Escape"].includes(event.key) || event.isComposing || event.ctrlKey) return;
      event.preventDefault();
      if (event.key === "Enter" && this.#search.value && this.#matches[0]) this.#use(this.#matches[0]);
      else this.#endSearch();
    });
  }

  /** Makes the buttons for the model's scheme. */
  build() {
    const { root, model } = this.#editor;
    const { single, labels, lanes } = model.scheme;
    const short = labels.every(({ name }) => name.length <= SHORT_NAME);
    this.#root.style.setProperty("--button-width", short ? "108px" : "165px");
    this.#root.hidden = single;
    this.#search.hidden = labels.length <= FEW_LABELS;
    this.#buttons = new Map(single ? [] : labels.map((label) => [label, this.#newButton(label)]));
    /** A section for each group, and one for each run of lone labels. @type {HTMLElement[]} */
    const sections = [];
    for (const [index, lane] of lanes.entries()) {
      const grouped = lane.labels.length > 1;
      if (grouped || lanes[index - 1]?.labels.length !== 1) {
        const section = stamp(root, "palette-section");
        const loneTitle = sections.length ? "Other labels" : "";
        part(section, "section-title").textContent = grouped ? `${lane.name}: one at a time` : loneTitle;
        sections.push(section);
      }
      sections.at(-1)?.append(...lane.labels.flatMap((label) => this.#buttons.get(label) ?? []));
    }
    part(this.#root, "sections").replaceChildren(...sections);
  }

  /** @returns {import("../lib/commands.js").Commands} */
  commands() {
    return Object.fromEntries(
      [...this.#buttons.keys()].map((label) => [
        `label ${label.key}`,
        {
          label: label.description ? `${label.name}: ${label.description}` : label.name,
          keys: label.hotkey ? [label.hotkey] : [],
          unlisted: true,
          run: () => this.#use(label),
        },
      ]),
    );
  }

  /** The video waits while the name is typed, so that the mark lands where the person saw it. */
  find() {
    const { player } = this.#editor;
    this.#wasPlaying = player.playing;
    player.pause();
    this.#search.hidden = false;
    this.#search.focus();
  }

  /**
   * Gives this mark the next label that is pressed.
   * @param {import("./marks.js").Mark} mark
   */
  offerFor(mark) {
    this.#relabelling = mark.id;
    this.#editor.say("Press the chosen mark’s new label, or Esc.");
  }

  /** Stops waiting for a label for that mark. Returns whether it was waiting. */
  withdraw() {
    if (!this.#relabelling) return false;
    this.#relabelling = "";
    this.#editor.say("");
    return true;
  }

  render() {
    const { root, model, locked } = this.#editor;
    if (this.#relabelling !== model.chosen?.id) this.withdraw();
    this.#root.inert = locked;
    for (const [{ key, kind }, button] of this.#buttons) {
      if (kind === "state") button.ariaPressed = String(isOpen(model.state, key));
    }
    const open = model.scheme.single ? [] : model.openLabels;
    part(root, "now").replaceChildren(
      ...open.map((label) => coloured(element("span", {}, label.name), label)),
    );
    this.follow();
  }

  /** Tints the labels that are marked on the shown frame. */
  follow() {
    const { model, player } = this.#editor;
    for (const [{ key, kind }, button] of this.#buttons) {
      const track = model.scheme.track(model.marks, model.scheme.laneOf(key));
      button.classList.toggle("is-here", spanAt(track, player.ms, kind === "point" ? 200 : 0)?.label === key);
    }
  }

  /** @param {Label} label */
  #use({ key }) {
    const editor = this.#editor;
    const relabelling = this.withdraw();
    editor.attempt(() => (relabelling ? relabel(editor, key) : code(editor, press, key)));
    if (this.#search.value || this.#search.matches(":focus")) this.#endSearch();
  }

  /** The labels whose names hold what was typed: first the shortest of those that begin with it. */
  get #matches() {
    const text = this.#search.value.trim().toLowerCase();
    const place = (/** @type {Label} */ { name }) => name.toLowerCase().indexOf(text);
    return [...this.#buttons.keys()]
      .filter((label) => place(label) >= 0)
      .sort((a, b) => place(a) - place(b) || a.name.length - b.name.length);
  }

  #filter() {
    const matches = this.#matches;
    for (const [label, button] of this.#buttons) {
      button.hidden = !matches.includes(label);
      button.classList.toggle("is-best", this.#search.value !== "" && label === matches[0]);
    }
  }

  #endSearch() {
    this.#search.value = "";
    this.#search.blur();
    this.#search.hidden = this.#buttons.size <= FEW_LABELS;
    this.#filter();
    if (this.#wasPlaying) this.#editor.player.play();
    this.#wasPlaying = false;
  }

  /** @param {Label} label */
  #newButton(label) {
    const button = coloured(stamp(this.#editor.root, "palette-button"), label);
    Object.assign(button.dataset, { command: `label ${label.key}`, kind: label.kind });
    part(button, "name").textContent = label.name;
    Object.assign(part(button, "key"), { textContent: label.hotkey, hidden: !label.hotkey });
    return button;
  }
}

/** @type {(node: HTMLElement, label: Label) => HTMLElement} */
function coloured(node, { colour }) {
  node.style.setProperty("--colour", colour);
  node.style.setProperty("--ink", inkOn(colour));
  return node;
}
