import { element, part, stamp } from "../lib/dom.js";
import { answer, relabel } from "./actions.js";
import { isPoint, isShared, unanswered } from "./marks.js";

/** @typedef {import("./scheme.js").Label} Label */

/** The keys for a label's choices, in order. No command uses these letters. */
const ANSWER_KEYS = [..."1234567890qwyioab"];

/** The chosen mark's label, edges, questions and tools. There is one form, which moves from card to card. */
export class Form {
  #editor;
  /** The label whose questions are in the form. @type {Label | undefined} */
  #asked;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.root = part(editor.root, "card-form");
    const questions = part(this.root, "questions");
    const picker = part(this.root, "relabel", HTMLSelectElement);

    picker.addEventListener("change", () => {
      editor.attempt(() => relabel(editor, picker.value));
      picker.blur();
    });
    questions.addEventListener("input", (event) => {
      const { name, value, type } = /** @type {HTMLInputElement} */ (event.target);
      const gesture = type === "text" ? `${editor.model.chosen?.id} ${name}` : "";
      editor.attempt(() => answer(editor, name, value, gesture));
    });
    questions.addEventListener("keydown", (event) => {
      const input = /** @type {HTMLInputElement} */ (event.target);
      if (event.isComposing || event.ctrlKey || event.metaKey) return;
      const leaving = ["Enter", "Escape"].includes(event.key);
      if (leaving) event.preventDefault();
      // No answer begins with a space, so Space in an empty field plays the video.
      const playing = event.key === " " && input.type === "text" && !input.value;
      if (playing) (event.preventDefault(), editor.player.toggle());
      if (leaving || playing) input.blur();
    });
    // After a choice is clicked, people type their text at once. It must not act as shortcuts.
    questions.addEventListener("pointerup", ({ target, pointerType }) => {
      if (pointerType !== "mouse" || !(/** @type {Element} */ (target).closest(".card-choice"))) return;
      if (editor.player.playing && !editor.model.scheme.single) return; // the next key is for a label
      setTimeout(() => this.#fields.find(({ type, value }) => type === "text" && !value)?.focus());
    });
  }

  /** Whether keys and buttons move a shared boundary as one. */
  get together() {
    return !this.#editor.model.scheme.single && !this.apart;
  }

  /** Whether the person has asked to move this mark's edges alone. */
  get apart() {
    return !part(this.root, "together-box", HTMLInputElement).checked;
  }

  get #fields() {
    return [...part(this.root, "questions").querySelectorAll("input")];
  }

  /** The keys that no label has. */
  get #keys() {
    const { single, labels } = this.#editor.model.scheme;
    return ANSWER_KEYS.filter((key) => single || !labels.some(({ hotkey }) => hotkey === key));
  }

  /** @returns {import("../lib/commands.js").Commands} */
  commands() {
    const editor = this.#editor;
    /** @type {(index: number) => void} */
    const pick = (index) => {
      const radio = this.#fields.filter(({ type }) => type === "radio")[index];
      if (radio && editor.model.chosen) editor.attempt(() => answer(editor, radio.name, radio.value));
    };
    return Object.fromEntries(
      this.#keys.map((key, index) => [
        `answer ${key}`,
        { label: "Pick an answer", keys: [key], unlisted: true, run: () => pick(index) },
      ]),
    );
  }

  /** Goes to a text field or, if there is none, to a question whose choices the arrow keys then pick. */
  focus() {
    const { chosen, scheme } = this.#editor.model;
    if (!chosen) return;
    const texts = this.#fields.filter(({ type }) => type === "text");
    const open = this.#fields.find(({ name }) => name === unanswered(chosen, scheme)[0]?.key);
    (texts.find(({ value }) => !value) ?? texts[0] ?? open ?? this.#fields[0])?.focus();
  }

  /** @param {import("./marks.js").Mark} mark */
  fill(mark) {
    const { model, player, locked } = this.#editor;
    const { scheme, marks } = model;
    if (this.#asked !== scheme.label(mark.label)) this.#ask(scheme.label(mark.label));
    for (const input of this.#fields) {
      const value = mark.answers[input.name] ?? "";
      if (input.type === "radio") input.checked = input.value === value;
      else if (input.value !== value) input.value = value;
    }
    const touches = isShared(marks, mark, "start_ms", scheme) || isShared(marks, mark, "end_ms", scheme);
    part(this.root, "together").hidden = scheme.single || !touches;
    part(this.root, "relabel", HTMLSelectElement).value = mark.label;
    part(this.root, "loop").ariaPressed = String(Boolean(player.loop));
    part(this.root, "first").textContent = isPoint(mark) ? "Its frame" : "First frame";
    this.root.classList.toggle("is-point", isPoint(mark));
    this.root.inert = locked;
  }

  /** @param {Label} label */
  #ask(label) {
    const { root, model } = this.#editor;
    const [keys, before] = [this.#keys, this.#asked];
    this.#asked = label;
    const fields = label.questions.map((question) => {
      const field = stamp(root, question.choices.length ? "choice-question" : "text-question");
      part(field, "text").textContent = question.optional ? `${question.text} (optional)` : question.text;
      for (const choice of question.choices) {
        const [option, key] = [field.appendChild(stamp(root, "choice")), keys.shift()];
        part(option, "input", HTMLInputElement).value = part(option, "name").textContent = choice;
        Object.assign(part(option, "key"), { textContent: key, hidden: !key });
      }
      for (const input of field.querySelectorAll("input")) input.name = question.key;
      return field;
    });
    part(this.root, "questions").replaceChildren(...fields);

    // Making a long list anew is slow, and it is the same for all labels of one kind.
    const others = model.scheme.labels.filter(({ kind }) => kind === label.kind);
    if (before && others.includes(before)) return;
    const picker = part(this.root, "relabel");
    picker.replaceChildren(...others.map(({ key, name }) => element("option", { value: key }, name)));
    picker.hidden = others.length < 2;
  }
}
