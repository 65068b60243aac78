/** A step is what one edit changed. It can be undone, or replayed on marks that have changed since. */

import { paint } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./scheme.js").Scheme} Scheme
 *
 * @typedef {object} State
 * @property {readonly Mark[]} marks
 * @property {Readonly<Record<string, number>>} open by label, the start of a state that has no end yet
 *
 * @typedef {object} Step Each side holds only what differs from the other.
 * @property {State} before
 * @property {State} after
 * @property {boolean} [undoing] whether it takes another step back
 */

/** @type {(mark: Mark | undefined) => string} */
const placeOf = (mark) => `${mark?.label} ${mark?.start_ms} ${mark?.end_ms}`;

/** @type {(mark: Mark) => string} */
const contentOf = (mark) => JSON.stringify([placeOf(mark), Object.entries(mark.answers).sort()]);

/** @type {(a: Mark, b: Mark | undefined) => boolean} */
const isSame = (a, b) => a === b || (!!b && contentOf(a) === contentOf(b));

/** @param {readonly Mark[]} marks */
const byId = (marks) => new Map(marks.map((mark) => [mark.id, mark]));

/** @type {(state: State, other: State) => State} */
function onlyIn(state, other) {
  const others = byId(other.marks);
  return {
    marks: state.marks.filter((mark) => !isSame(mark, others.get(mark.id))),
    open: Object.fromEntries(Object.entries(state.open).filter(([key, ms]) => other.open[key] !== ms)),
  };
}

/** @type {(before: State, after: State) => Step} */
export const stepBetween = (before, after) => ({
  before: onlyIn(before, after),
  after: onlyIn(after, before),
});

/** @param {Step} step */
export const isEmpty = ({ before, after }) =>
  [before, after].every(({ marks, open }) => !marks.length && !Object.keys(open).length);

/** @type {(a: State, b: State) => boolean} */
export const isSameState = (a, b) => isEmpty(stepBetween(a, b));

/** @type {(a: Step, b: Step) => boolean} */
const isSameStep = (a, b) => isSameState(a.before, b.before) && isSameState(a.after, b.after);

/** @type {(step: Step) => Step} */
export const reversed = ({ before, after }) => ({ before: after, after: before, undoing: true });

/**
 * Applies steps to a state that another tab may have changed, keeping the changes of both.
 *
 * Where both changed the same thing, the step wins, and a change outweighs a deletion. But undoing never
 * touches the other tab's work: if it would, it does nothing.
 * @param {State} state
 * @param {Step[]} steps
 * @param {Scheme} scheme
 */
export function replay(state, steps, scheme) {
  /** @type {Step[]} */
  const lasting = [];
  for (const step of steps) {
    const last = lasting.at(-1);
    if (last && isSameStep(step, reversed(last))) lasting.pop();
    else lasting.push(step);
  }
  // Two tabs can each have a start in one lane. The later shows, and the other is back once that has ended.
  let starts = Object.entries(state.open);
  for (const step of lasting) {
    const left = starts.filter(([key, ms]) => step.before.open[key] !== ms);
    left.push(...Object.entries(step.after.open));
    const open = Object.fromEntries(new Map(left.map((start) => [scheme.laneOf(start[0]), start])).values());
    const next = { marks: merge(state, step, scheme), open };
    if (!step.undoing || isSameStep(stepBetween(state, next), step)) [state, starts] = [next, left];
  }
  return state;
}

/** @type {(state: State, step: Step, scheme: Scheme) => Mark[]} */
function merge(state, { before, after }, scheme) {
  const [was, stepped] = [byId(before.marks), byId(after.marks)];
  const ids = new Set([...was.keys(), ...stepped.keys()]);
  const present = byId(state.marks.filter(({ id }) => ids.has(id)));
  let marks = state.marks.filter(({ id }) => !ids.has(id));
  for (const id of ids) {
    const mark = mergeMark(was.get(id), stepped.get(id), present.get(id));
    if (mark) marks = paint(marks, mark, scheme);
  }
  return marks;
}

/** @type {(base?: Mark, mine?: Mark, theirs?: Mark) => Mark | undefined} */
function mergeMark(base, mine, theirs) {
  if (!mine || !theirs) {
    const kept = mine ?? theirs;
    return kept && isSame(kept, base) ? undefined : kept;
  }
  const placed = placeOf(mine) === placeOf(base) ? theirs : mine;
  if (mine.label !== theirs.label) return placed; // the two labels have different questions
  const answers = Object.keys({ ...mine.answers, ...theirs.answers })
    .map((name) => [name, (mine.answers[name] === base?.answers[name] ? theirs : mine).answers[name]])
    .filter(([, answer]) => answer);
  return { ...placed, answers: Object.fromEntries(answers) };
}
