import { element, part } from "../lib/dom.js";
import { LabelFields } from "./label.js";

/**
 * @typedef {import("./label.js").Label} Label
 * @typedef {object} Data
 * @property {Label[]} stored
 * @property {{labels: Label[], removed: string[]} | null} typed what was sent, if that was refused
 * @property {string[]} palette
 * @property {number} max_labels
 * @property {number} max_questions
 */

const HOTKEY = /^[\p{L}\p{N}]$/u;
const SPARE_KEYS = "abcdefghijklmnopqrstuvwxyz1234567890";

/** @type {(name: string) => string} */
const folded = (name) => name.trim().toLowerCase();

/** The list of labels in Settings. It keeps the form's `scheme` field up to date; the server does the rest. */
export class SchemeEditor {
  /** @type {LabelFields[]} */
  lines = [];
  #root;
  #data;

  /** @param {HTMLElement} root @param {Data} data */
  constructor(root, data) {
    this.#root = root;
    this.#data = data;
    const { labels = [], removed = [] } = data.typed ?? {};
    const told = new Set([...labels.map(({ key }) => key), ...removed]);
    for (const label of [...labels, ...data.stored.filter(({ key }) => !told.has(key))]) this.add(label);

    part(root, "add").addEventListener("click", () => this.#addBlank(this.lines.length));
    part(root, "exclusive").addEventListener("click", () => this.#makeExclusive());
    for (const type of ["input", "click"]) root.addEventListener(type, () => this.render());
    // The browser cannot point at a field that is folded away.
    root.addEventListener("invalid", ({ target }) => this.#reveal(/** @type {Node} */ (target)), true);
    this.render();
  }

  /**
   * Adds a label. It gets a free colour and key if it has none, or if it is new and its key is taken.
   * @param {Partial<Label>} label
   */
  add(label, index = this.lines.length) {
    const blank = {
      key: "",
      name: "",
      kind: "state",
      group: "",
      hotkey: "",
      description: "",
      shortest_ms: 0,
    };
    const whole = { ...blank, questions: [], ...label, colour: label.colour || this.#rarestColour() };
    const stored = this.#data.stored.find(({ key }) => key === whole.key);
    const line = new LabelFields(this.#root, whole, stored);
    if (!whole.key) line.hotkey.value = this.#freeKey(whole.hotkey + whole.name, line);
    this.#bind(line, !whole.key && !whole.hotkey);
    this.#place(line, index);
    return line;
  }

  /**
   * Adds labels, except those whose names the scheme has already. Returns how many were added.
   * @param {Label[]} labels
   * @param {boolean} keep whether the labels that are not in use stay too
   */
  load(labels, keep) {
    for (const line of this.lines.filter((line) => line.isBlank || !(keep || line.stored?.used)))
      this.#drop(line);
    const names = new Set(this.lines.map((line) => folded(line.name.value)));
    const fresh = labels.filter(({ name }) => !names.has(folded(name)));
    const colours = new Set(this.lines.map((line) => line.colour.value));
    for (const label of fresh)
      this.add({ ...label, key: "", colour: colours.has(label.colour) ? "" : label.colour });
    this.render();
    return fresh.length;
  }

  render() {
    const root = this.#root;
    const filled = this.lines.filter((line) => !line.isBlank);
    const active = filled.filter((line) => line.isActive);
    const alone = this.lines.length === 1 && this.lines[0].isActive;
    root.classList.toggle("is-single", alone && this.lines[0].isState);
    for (const line of this.lines) {
      const target = this.lines.find(({ key }) => key && key === line.mergeInto);
      line.render(this.#problem(line, filled), target?.name.value ?? "", alone);
      if (line.opened) this.#offerMerges(line);
      line.part("ask").hidden = line.questions.length >= this.#data.max_questions;
    }
    part(root, "reopens").hidden = !(
      filled.some(({ stored }) => stored?.used) && active.some(({ key }) => !key)
    );
    part(root, "empty").hidden = this.lines.length > 0;
    part(root, "count").textContent = active.length > 1 ? `${active.length} of ${this.#data.max_labels}` : "";
    part(root, "add", HTMLButtonElement).disabled = active.length >= this.#data.max_labels;
    const groups = new Set(active.map((line) => line.group.value.trim()).filter(Boolean));
    part(root, "groups").replaceChildren(...[...groups].map((value) => element("option", { value })));

    const labels = filled.map((line) => line.value);
    const removed = this.#data.stored
      .map(({ key }) => key)
      .filter((key) => !labels.some((label) => label.key === key));
    part(root, "sent", HTMLInputElement).value = JSON.stringify({ labels, removed });
  }

  /** @param {LabelFields} line @param {boolean} followsName whether its key does, until someone types one */
  #bind(line, followsName) {
    /** @type {(name: string, act: () => void) => void} */
    const onClick = (name, act) => line.part(name).addEventListener("click", act);
    /** @type {(name: string, by: number) => void} */
    const move = (name, by) => {
      this.#place(line, Math.max(0, this.lines.indexOf(line) + by));
      line.part(name).focus();
    };
    onClick("more", () => (line.opened = !line.opened));
    onClick("up", () => move("up", -1));
    onClick("down", () => move("down", 1));
    onClick("remove", () => this.#remove(line));
    onClick("split", () => this.#split(line));
    onClick("ask", () => line.ask({ key: "", text: "", choices: [], optional: false }).text.focus());
    line.part("questions").addEventListener("click", ({ target }) => {
      const asked = line.questions.find(({ node }) => part(node, "share") === target);
      if (asked) this.#askOfAll(asked.value, line);
    });
    const merge = /** @type {HTMLSelectElement} */ (line.part("merge"));
    merge.addEventListener("input", () => (line.mergeInto = merge.value));

    line.hotkey.addEventListener("focus", () => line.hotkey.select());
    line.hotkey.addEventListener("input", () => {
      const typed = [...line.hotkey.value.toLowerCase()].filter((each) => HOTKEY.test(each));
      [line.hotkey.value, followsName] = [typed.at(-1) ?? "", false];
    });
    line.name.addEventListener("input", () => {
      if (followsName) line.hotkey.value = this.#freeKey(line.name.value, line);
    });
    line.name.addEventListener("keydown", (event) => {
      // In a study that already has its one label, Enter saves the form as in any other field.
      if (event.key !== "Enter" || event.isComposing || (this.lines.length === 1 && line.stored)) return;
      event.preventDefault();
      const next = this.lines[this.lines.indexOf(line) + 1];
      if (next) next.name.select();
      else if (!line.isBlank) this.#addBlank(this.lines.length);
    });
    line.name.addEventListener("paste", (event) => this.#paste(event, line));
  }

  /** A new line is like the one above it, as labels are mostly typed group by group. @param {number} index */
  #addBlank(index, name = "", description = "") {
    const { kind = "state", group = "" } = this.lines[index - 1]?.value ?? {};
    this.add({ name, description, kind, group }, index).name.focus();
    this.render();
  }

  /** Each line is a name and, as from a spreadsheet, perhaps a tab and a description.
   * @param {ClipboardEvent} event @param {LabelFields} line */
  #paste(event, line) {
    const rows = (event.clipboardData?.getData("text") ?? "").split(/\r?\n/).filter((row) => row.trim());
    if (rows.length < 2) return;
    event.preventDefault();
    const first = this.lines.indexOf(line) + 1;
    rows.slice(0, 2 * this.#data.max_labels).forEach((row, index) => {
      const [name, description] = row.split("\t");
      this.#addBlank(first + index, name.trim(), description?.trim());
    });
    if (line.isBlank) this.#drop(line);
    this.render();
  }

  /** @param {LabelFields} line */
  #remove(line) {
    if (!line.isActive) [line.retired, line.mergeInto] = [false, ""];
    else if (line.stored?.used) line.retired = true;
    else this.#drop(line);
  }

  /** What was typed becomes a new label, and the old one keeps its marks. @param {LabelFields} line */
  #split(line) {
    const [index, typed] = [this.lines.indexOf(line), line.value];
    this.#drop(line);
    this.add({ ...line.stored, retired: true }, index);
    this.add({ ...typed, key: "", colour: "", hotkey: "" }, index + 1).name.focus();
  }

  #makeExclusive() {
    const states = this.lines.filter((line) => line.isState && line.isActive);
    const group = states.map((line) => line.group.value.trim()).find(Boolean) ?? "activity";
    for (const line of states) line.group.value = group;
  }

  /** @param {import("./question.js").Question} question @param {LabelFields} from */
  #askOfAll(question, from) {
    for (const line of this.lines.filter((line) => line !== from && line.isActive && !line.isBlank)) {
      const same = line.questions.find(({ value }) => value.text === question.text);
      if (same)
        [same.choices.value, same.optional.checked] = [question.choices.join("\n"), question.optional];
      else if (line.questions.length < this.#data.max_questions) line.ask({ ...question, reworded: false });
    }
  }

  /** @param {LabelFields} line */
  #offerMerges(line) {
    const menu = /** @type {HTMLSelectElement} */ (line.part("merge"));
    if (menu === document.activeElement) return;
    const targets = this.lines.filter((each) => each !== line && each.key && !each.mergeInto);
    const alike = targets.filter((each) => each.kind.value === line.kind.value);
    menu.replaceChildren(
      new Option("No other label", ""),
      ...alike.map((each) => new Option(each.name.value, each.key)),
    );
    menu.value = line.mergeInto;
  }

  /** @param {LabelFields} line @param {LabelFields[]} filled */
  #problem(line, filled) {
    if (line.isBlank || line.mergeInto) return "";
    const [name, hotkey] = [folded(line.name.value), line.hotkey.value];
    const others = filled.filter((each) => each !== line && !each.mergeInto);
    const rival =
      line.isActive && hotkey && others.find((each) => each.isActive && each.hotkey.value === hotkey);
    if (!name) return "Give it a name.";
    if (others.some((each) => folded(each.name.value) === name)) return "Another label has this name.";
    if (rival) return `“${rival.name.value}” has the key ${hotkey} too.`;
    if (line.questions.some(({ value }) => !value.text && value.choices.length)) {
      return "Choices need a question. Write one, or remove them.";
    }
    return "";
  }

  /** The first of these letters that no other label has. @param {string} wished @param {LabelFields} line */
  #freeKey(wished, line) {
    const taken = this.lines
      .filter((each) => each !== line && each.isActive)
      .map((each) => each.hotkey.value);
    const letters = wished ? [...(wished.toLowerCase() + SPARE_KEYS)] : [];
    return letters.find((letter) => HOTKEY.test(letter) && !taken.includes(letter)) ?? "";
  }

  #rarestColour() {
    const uses = (/** @type {string} */ colour) =>
      this.lines.filter((line) => line.colour.value === colour).length;
    return this.#data.palette.toSorted((a, b) => uses(a) - uses(b))[0];
  }

  /** @param {Node} field */
  #reveal(field) {
    for (const line of this.lines) line.opened ||= line.part("details").contains(field);
    this.render();
  }

  /** @param {LabelFields} line @param {number} index */
  #place(line, index) {
    this.lines = this.lines.filter((each) => each !== line).toSpliced(index, 0, line);
    part(this.#root, "labels").insertBefore(line.node, this.lines[index + 1]?.node ?? null);
  }

  /** @param {LabelFields} line */
  #drop(line) {
    this.lines = this.lines.filter((each) => each !== line);
    for (const each of this.lines) if (each.mergeInto === line.key) each.mergeInto = "";
    line.node.remove();
  }
}
