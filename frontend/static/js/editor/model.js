import { newId, Refusal, sorted } from "./marks.js";
import { Scheme } from "./scheme.js";
import { isEmpty, replay, reversed, stepBetween } from "./steps.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("../lib/time.js").Span & Partial<Mark>} LooseMark With no label, it has the first.
 * @typedef {import("./steps.js").State} State
 * @typedef {(done: boolean) => void} Also Something of the page's own, which is done and undone with a step.
 * @typedef {import("./steps.js").Step & {also?: Also}} Step
 * @typedef {{max_marks?: number, max_bytes?: number}} Limits What the server will store.
 * @typedef {CustomEvent<{step: Step, continues: boolean}>} Change `continues` a drag, or typing.
 */

const UNDO_STEPS = 200;

/** @param {readonly Mark[]} marks */
const bytes = (marks) => new TextEncoder().encode(JSON.stringify(marks)).length;

/**
 * The marks being edited, the person's own steps, and the chosen mark.
 * Fires `change` for each of those steps, and `render` whenever anything needs redrawing.
 */
export class Model extends EventTarget {
  scheme = new Scheme([]);
  /** @type {State} */
  state = { marks: [], open: {} };
  /** @type {Limits} */
  #limits = {};
  #chosenId = "";
  /** @type {Step[]} */
  #past = [];
  /** @type {Step[]} */
  #future = [];
  #gesture = "";

  get marks() {
    return this.state.marks;
  }

  get chosen() {
    return this.marks.find((mark) => mark.id === this.#chosenId);
  }

  /** The labels that have a start but no end. */
  get openLabels() {
    return Object.keys(this.state.open).map((key) => this.scheme.label(key));
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Starts afresh, with no history.
   * @param {Scheme} scheme
   * @param {readonly LooseMark[]} loose
   * @param {Limits} [limits]
   */
  reset(scheme, loose, limits = {}) {
    [this.scheme, this.#limits, this.#past, this.#future] = [scheme, limits, [], []];
    const marks = loose.map((mark) => ({ id: newId(), label: scheme.labels[0].key, answers: {}, ...mark }));
    this.receive({ marks: apart(sorted(marks), scheme), open: {} });
  }

  /**
   * Shows changes that came from another tab or the server. Undo never takes them back.
   * @param {State} state
   */
  receive({ marks, open }) {
    [this.state, this.#gesture] = [{ marks: sorted(marks), open }, ""];
    this.dispatchEvent(new Event("render"));
  }

  /** @param {string} id */
  choose(id) {
    if (id === this.#chosenId) return;
    this.#chosenId = id;
    this.dispatchEvent(new Event("render"));
  }

  /**
   * @param {Partial<State> & {made?: Mark, also?: Also}} change `made` becomes the chosen mark
   * @param {string} [gesture] changes in a row to the same marks, which are undone together
   */
  apply({ marks = this.marks, open = this.state.open, made, also }, gesture = "") {
    const step = stepBetween(this.state, { marks, open });
    if (isEmpty(step) && !also) return;
    this.#requireRoom(marks, step);
    const begun = gesture && gesture === this.#gesture ? this.#past.pop() : undefined;
    this.#past = [...this.#past.slice(1 - UNDO_STEPS), { ...step, before: (begun ?? step).before, also }];
    also?.(true);
    [this.#future, this.#gesture, this.#chosenId] = [[], gesture, made?.id ?? this.#chosenId];
    this.#become({ marks, open }, step, Boolean(begun));
  }

  undo() {
    this.#takeBack(this.#past, this.#future);
  }

  redo() {
    this.#takeBack(this.#future, this.#past);
  }

  /**
   * @param {Step[]} from
   * @param {Step[]} to
   */
  #takeBack(from, to) {
    const last = from.pop();
    if (!last) return;
    const step = reversed(last);
    const state = replay(this.state, [step], this.scheme);
    this.#gesture = "";
    if (state === this.state && !isEmpty(step))
      throw new Refusal("Another tab has changed that since, so it stays as it is.");
    to.push({ ...step, also: last.also });
    last.also?.(to === this.#past);
    this.#chosenId = step.after.marks[0]?.id ?? this.#chosenId;
    this.#become(state, step, false);
  }

  /** @type {(marks: readonly Mark[], step: Step) => void} */
  #requireRoom(marks, { before, after }) {
    const { max_marks = Infinity, max_bytes = Infinity } = this.#limits;
    if (after.marks.length > before.marks.length && marks.length > max_marks) {
      throw new Refusal(`No more than ${max_marks.toLocaleString("en")} marks can be saved here.`);
    }
    if (bytes(after.marks) > bytes(before.marks) && bytes(marks) > max_bytes) {
      throw new Refusal("There is no room to save more. Shorten some answers, or delete some marks.");
    }
  }

  /** @type {(state: State, step: Step, continues: boolean) => void} */
  #become(state, step, continues) {
    this.state = state;
    this.dispatchEvent(new Event("render"));
    this.dispatchEvent(new CustomEvent("change", { detail: { step, continues } }));
  }
}

/**
 * Marks made before their labels were grouped can overlap. The earlier one keeps the time that both claim.
 * @type {(marks: Mark[], scheme: Scheme) => Mark[]}
 */
export function apart(marks, scheme) {
  return scheme.lanes.flatMap((lane) => {
    let free_ms = 0;
    return scheme.track(marks, lane).flatMap((mark) => {
      if (mark.start_ms < free_ms && mark.end_ms <= free_ms) return [];
      const start_ms = Math.max(mark.start_ms, free_ms);
      free_ms = mark.end_ms;
      return { ...mark, start_ms };
    });
  });
}
