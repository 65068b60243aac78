import { newId, sorted } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("../lib/time.js").Span & Partial<Mark>} LooseMark
 * @typedef {object} State
 * @property {readonly Mark[]} marks
 * @property {number | null} open_ms the start of an interval that has no end yet
 */

const UNDO_STEPS = 200;

/** The marks being edited, their history and the selection. Fires `change`, and `render` for any news. */
export class Model extends EventTarget {
  /** @type {State} */
  state = { marks: [], open_ms: null };
  #selectedId = "";
  /** @type {State[]} */
  #past = [];
  /** @type {State[]} */
  #future = [];
  #gesture = "";

  get marks() {
    return this.state.marks;
  }

  /** Where the selected mark stands in `marks`, or -1. */
  get index() {
    return this.marks.findIndex((mark) => mark.id === this.#selectedId);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Starts afresh, with no history.
   * @param {readonly LooseMark[]} marks
   * @param {number | null} [open_ms]
   */
  reset(marks, open_ms = null) {
    this.state = { marks: sorted(marks.map((mark) => ({ id: newId(), answers: {}, ...mark }))), open_ms };
    [this.#past, this.#future, this.#gesture] = [[], [], ""];
    this.dispatchEvent(new Event("render"));
  }

  /** @param {string} id */
  select(id) {
    if (id === this.#selectedId) return;
    this.#selectedId = id;
    this.dispatchEvent(new Event("render"));
  }

  /**
   * @param {Partial<State>} change
   * @param {string} [gesture] changes in a row that name the same gesture are undone together
   */
  apply(change, gesture = "") {
    const next = { ...this.state, ...change };
    if (JSON.stringify(next) === JSON.stringify(this.state)) return;
    if (!gesture || gesture !== this.#gesture) this.#past = [...this.#past.slice(1 - UNDO_STEPS), this.state];
    this.#future = [];
    this.#become(next, gesture);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  /**
   * @param {State[]} from
   * @param {State[]} to
   */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.#selectedId = state.marks.find((mark) => !this.marks.includes(mark))?.id ?? this.#selectedId;
    this.#become(state, "");
  }

  /**
   * @param {State} state
   * @param {string} gesture
   */
  #become(state, gesture) {
    [this.state, this.#gesture] = [state, gesture];
    this.dispatchEvent(new Event("render"));
    this.dispatchEvent(new Event("change"));
  }
}
