import { part, stamp } from "../lib/dom.js";

/**
 * @typedef {object} Question
 * @property {string} key its column in exports, or "" to have one made
 * @property {string} text
 * @property {string[]} choices
 * @property {boolean} optional
 * @property {boolean} [reworded]
 */

/** One question's fields in Settings. */
export class QuestionFields {
  /**
   * @param {HTMLElement} root which holds the templates
   * @param {Question} question
   * @param {Question} [stored] the question that has its column now
   */
  constructor(root, question, stored) {
    this.node = stamp(root, "question");
    this.stored = stored;
    this.text = part(this.node, "text", HTMLInputElement);
    this.column = part(this.node, "column", HTMLInputElement);
    this.choices = part(this.node, "choices", HTMLTextAreaElement);
    this.optional = part(this.node, "optional", HTMLInputElement);
    this.reworded = part(this.node, "reworded", HTMLInputElement);

    this.text.value = question.text;
    this.column.value = question.key;
    this.choices.value = question.choices.join("\n");
    this.optional.checked = question.optional;
    this.reworded.checked = Boolean(question.reworded);
    for (const field of [this.text, this.reworded]) field.addEventListener("input", () => this.#followText());
    this.#followText();
  }

  /** @returns {Question} */
  get value() {
    return {
      key: this.column.value.trim(),
      text: this.text.value.trim(),
      choices: this.choices.value.split("\n").filter((choice) => choice.trim()),
      optional: this.optional.checked,
      reworded: this.reworded.checked,
    };
  }

  /** New wording makes a new question with its own column, unless the user says that it means the same. */
  #followText() {
    if (!this.stored) return;
    const retyped = this.text.value.trim() !== this.stored.text;
    part(this.node, "rewording").hidden = !retyped;
    if (![this.stored.key, ""].includes(this.column.value)) return;
    this.column.value = retyped && !this.reworded.checked ? "" : this.stored.key;
  }
}
