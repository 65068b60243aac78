import { isShortcut, keyName } from "../lib/commands.js";
import { part, stamp } from "../lib/dom.js";
import { clock, msToFrame } from "../lib/time.js";
import { seriesColour } from "../timeline/colours.js";
import { answer } from "./actions.js";
import { unanswered } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./marks.js").Question} Question
 */

/** Handed to the choices in order. The letters are those that no command uses. */
const ANSWER_KEYS = [..."1234567890qwyioab"];

/** @param {Question[]} questions */
const keyedChoices = (questions) =>
  questions
    .flatMap(({ key, choices }) => choices.map((choice) => ({ name: key, choice })))
    .map((entry, index) => ({ ...entry, key: ANSWER_KEYS.at(index) }));

/** A card for each interval. One form, with the edges, questions and tools, moves to the chosen card. */
export class Cards {
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();
  #editor;
  #list;
  #form;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#list = part(editor.root, "cards");
    this.#form = part(editor.root, "card-form");
    this.#form.remove();

    this.#form.addEventListener("input", (event) => {
      const { name, value, type } = /** @type {HTMLInputElement} */ (event.target);
      const gesture = type === "text" ? `${editor.model.index} ${name}` : "";
      editor.attempt(() => answer(editor, name, value, gesture));
    });
    this.#form.addEventListener("keydown", (event) => {
      const leaving = ["Enter", "Escape"].includes(event.key) && !event.isComposing;
      if (!leaving || !(event.target instanceof HTMLInputElement)) return;
      event.preventDefault();
      event.target.blur();
    });
    document.addEventListener("keydown", (event) => {
      const chosen = keyedChoices(editor.questions).find(({ key }) => key === keyName(event));
      if (!chosen || !isShortcut(event, editor.root)) return;
      editor.attempt(() => answer(editor, chosen.name, chosen.choice));
    });
  }

  /** Builds the fields for the editor's questions. */
  ask() {
    const { questions, root } = this.#editor;
    const choices = keyedChoices(questions);
    const fields = questions.map((question) => {
      const field = stamp(root, question.choices.length ? "choice-question" : "text-question");
      part(field, "text").textContent = question.optional ? `${question.text} (optional)` : question.text;
      for (const { choice, key } of choices.filter(({ name }) => name === question.key)) {
        const option = field.appendChild(stamp(root, "choice"));
        part(option, "input", HTMLInputElement).value = part(option, "name").textContent = choice;
        Object.assign(part(option, "key"), { textContent: key, hidden: !key });
      }
      for (const input of field.querySelectorAll("input")) input.name = question.key;
      return field;
    });
    part(this.#form, "questions").replaceChildren(...fields);
  }

  /** Cards are kept and changed in place, so that typing and the focus are never interrupted. */
  render() {
    const { marks, index: chosen } = this.#editor.model;
    const ids = new Set(marks.map((mark) => mark.id));
    for (const [id, card] of this.#cards) {
      if (!ids.has(id) && this.#cards.delete(id)) card.remove();
    }
    let next = this.#list.firstElementChild;
    marks.forEach((mark, index) => {
      const card = this.#cards.get(mark.id) ?? this.#newCard(mark.id);
      if (card === next) next = card.nextElementSibling;
      else this.#list.insertBefore(card, next);
      this.#fillCard(card, mark, index, index === chosen);
    });
    if (chosen < 0) this.#form.remove();
  }

  focusText() {
    const fields = [...this.#form.querySelectorAll("input")].filter(({ type }) => type === "text");
    (fields.find(({ value }) => !value) ?? fields[0])?.focus();
  }

  /** @param {string} id */
  #newCard(id) {
    const { root, model, player } = this.#editor;
    const card = stamp(root, "card");
    part(card, "heading").addEventListener("click", () => {
      model.select(id);
      player.seekMs(model.marks[model.index].start_ms);
    });
    this.#cards.set(id, card);
    return card;
  }

  /**
   * @param {HTMLElement} card
   * @param {Mark} mark
   * @param {number} index
   * @param {boolean} chosen
   */
  #fillCard(card, mark, index, chosen) {
    const { questions, player } = this.#editor;
    const [first, after] = [mark.start_ms, mark.end_ms].map((ms) => msToFrame(ms, player.clip.fps));
    const missing = unanswered(mark, questions).length;
    const texts = {
      number: index + 1,
      times: `${clock(mark.start_ms, 2)} – ${clock(mark.end_ms, 2)}`,
      frames: `frames ${first}–${after - 1} · ${((mark.end_ms - mark.start_ms) / 1000).toFixed(1)} s`,
      missing: missing ? `${missing} to answer` : "",
      summary: chosen ? "" : questions.flatMap(({ key }) => mark.answers[key] ?? []).join(" · "),
    };
    const signature = JSON.stringify([texts, chosen]);
    if (card.dataset.shows !== signature) {
      card.dataset.shows = signature;
      for (const [name, text] of Object.entries(texts)) part(card, name).textContent = String(text);
      card.style.setProperty("--colour", seriesColour(index));
      part(card, "heading").ariaExpanded = String(chosen);
    }
    if (chosen) this.#fillForm(card, mark);
  }

  /**
   * @param {HTMLElement} card
   * @param {Mark} mark
   */
  #fillForm(card, mark) {
    for (const input of this.#form.querySelectorAll("input")) {
      const value = mark.answers[input.name] ?? "";
      if (input.type === "radio") input.checked = input.value === value;
      else if (input.value !== value) input.value = value;
    }
    part(this.#form, "loop").ariaPressed = String(Boolean(this.#editor.player.loop));
    this.#form.inert = this.#editor.locked;
    if (this.#form.parentElement === card) return;
    card.append(this.#form);
    card.scrollIntoView({ block: "nearest" });
  }
}
