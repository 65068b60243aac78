import { part, stamp } from "../lib/dom.js";
import { QuestionFields } from "./question.js";

/**
 * @typedef {object} Label
 * @property {string} key "" until it is saved
 * @property {string} name
 * @property {string} kind
 * @property {string} group
 * @property {string} colour
 * @property {string} hotkey
 * @property {string} description
 * @property {number} shortest_ms
 * @property {import("./question.js").Question[]} questions
 * @property {boolean} [retired]
 * @property {boolean} [used] marks of it may exist
 * @property {string} [merge_into]
 */

/** One label's line in Settings, and the details that open under it. */
export class LabelFields {
  /** @type {QuestionFields[]} */
  questions = [];
  #root;

  /**
   * @param {HTMLElement} root which holds the templates
   * @param {Label} label
   * @param {Label} [stored] as it was last saved
   */
  constructor(root, label, stored) {
    this.#root = root;
    this.node = stamp(root, "label");
    this.stored = stored;
    this.key = label.key;
    this.retired = Boolean(label.retired);
    this.mergeInto = label.merge_into ?? "";
    this.opened = false;

    /** @type {(name: string, value: string) => HTMLInputElement} */
    const filled = (name, value) =>
      Object.assign(/** @type {HTMLInputElement} */ (this.part(name)), { value });
    this.name = filled("name", label.name);
    this.kind = filled("kind", label.kind);
    this.group = filled("group", label.group);
    this.colour = filled("colour", label.colour);
    this.hotkey = filled("hotkey", label.hotkey);
    this.description = filled("description", label.description);
    this.shortest = filled("shortest", String(label.shortest_ms / 1000));
    for (const question of label.questions) this.ask(question);
  }

  /** @param {string} name */
  part(name) {
    return part(this.node, name);
  }

  get isState() {
    return this.kind.value === "state";
  }

  get isActive() {
    return !this.retired && !this.mergeInto;
  }

  /** A line that was added and never filled in. */
  get isBlank() {
    return !this.key && !this.name.value.trim() && !this.description.value && !this.questions.length;
  }

  /** @returns {Label} */
  get value() {
    return {
      key: this.key,
      name: this.name.value.trim(),
      kind: this.kind.value,
      group: this.isState ? this.group.value.trim() : "",
      colour: this.colour.value,
      hotkey: this.hotkey.value,
      description: this.description.value,
      shortest_ms: this.isState ? Math.round(1000 * Number(this.shortest.value)) : 0,
      questions: this.questions.map((question) => question.value),
      retired: this.retired,
      merge_into: this.mergeInto,
    };
  }

  /** @param {import("./question.js").Question} question */
  ask(question) {
    const stored = this.stored?.questions.find(({ key }) => key === question.key);
    const fields = new QuestionFields(this.#root, question, stored);
    part(fields.node, "drop").addEventListener("click", () => {
      this.questions = this.questions.filter((each) => each !== fields);
      fields.node.remove();
    });
    this.questions.push(fields);
    this.part("questions").append(fields.node);
    return fields;
  }

  /**
   * @param {string} problem
   * @param {string} target the name of the label that it is to be merged into
   * @param {boolean} alone whether it is the scheme's only label
   */
  render(problem, target, alone) {
    const { stored, questions } = this;
    this.node.classList.toggle("is-retired", !this.isActive);
    this.part("details").hidden = !this.opened && !alone;
    this.part("more").ariaExpanded = String(this.opened);
    this.#say(
      "more",
      questions.length ? `${questions.length} question${questions.length > 1 ? "s" : ""}` : "Details",
    );
    this.#say("remove", !this.isActive ? "Bring back" : stored?.used ? "Retire" : "Remove");
    this.#say("problem", problem);
    this.name.setCustomValidity(problem);
    const retirement = this.retired
      ? "Retired: nobody is asked to mark it, and its marks stay in the results."
      : "";
    this.#say(
      "fate",
      target ? `When you save, its marks become “${target}”. That cannot be undone.` : retirement,
    );

    this.kind.disabled = Boolean(stored?.used);
    this.kind.title = stored?.used ? "It is in use, so its kind stays. Add a new label instead." : "";
    this.group.disabled = this.part("of-states").hidden = this.shortest.disabled = !this.isState;
    this.part("merging").hidden = !stored;
    const name = this.name.value.trim();
    this.part("renamed").hidden = !stored?.used || !this.isActive || [stored.name, ""].includes(name);
    this.#say("old-name", stored?.name ?? "");
  }

  /** @param {string} name @param {string} text none hides the part */
  #say(name, text) {
    const node = this.part(name);
    // Replacing the text while the mouse button is down would lose the click.
    if (node.textContent !== text) node.textContent = text;
    node.hidden = !text;
  }
}
