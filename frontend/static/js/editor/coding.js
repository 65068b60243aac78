/** Starting and ending states, and dropping points, on the frame that is shown. */

import { isLongEnough, newId, paint, Refusal, requireFree, rivals, tooShort } from "./marks.js";

/**
 * @typedef {import("../lib/time.js").Span} Frame
 * @typedef {import("./steps.js").State} State
 * @typedef {import("./scheme.js").Scheme} Scheme
 * @typedef {State & {made?: import("./marks.js").Mark, note?: string}} Outcome
 * @typedef {(state: State, key: string, frame: Frame, scheme: Scheme) => Outcome} Coding
 */

/** @type {(open: State["open"], key: string) => State["open"]} */
export const without = (open, key) =>
  Object.fromEntries(Object.entries(open).filter(([each]) => each !== key));

/** @type {(state: State, key: string) => boolean} */
export const isOpen = (state, key) => Object.hasOwn(state.open, key);

/**
 * Handles a press of a label's key: it starts or ends a state, or drops a point.
 * @type {Coding}
 */
export function press(state, key, frame, scheme) {
  if (scheme.label(key).kind === "point") return lay(state, key, frame.start_ms, frame.start_ms, scheme);
  return (isOpen(state, key) ? end : start)(state, key, frame, scheme);
}

/**
 * Opens a state. One of its group that is open ends where this one begins.
 * @type {Coding}
 */
export function start(state, key, frame, scheme) {
  const { start_ms } = frame;
  if (scheme.single) requireFree(state.marks, { ...frame, label: key }, scheme);
  const other = scheme.laneOf(key).labels.find((label) => label.key !== key && isOpen(state, label.key));
  if (!other) return { ...state, open: { ...state.open, [key]: start_ms } };

  const [since, open] = [state.open[other.key], without(state.open, other.key)];
  if (start_ms < since) throw new Refusal(`“${other.name}” starts after this frame. End or cancel it first.`);
  if (isLongEnough({ label: other.key, start_ms: since, end_ms: start_ms }, scheme)) {
    return { ...lay(state, other.key, since, start_ms, scheme), open: { ...open, [key]: start_ms } };
  }
  // Two keys in quick succession: the first was a slip, but it was pressed at the right time.
  const note = `${tooShort(other.key, scheme)} “${scheme.label(key).name}” has taken over its start.`;
  return { ...state, open: { ...open, [key]: since }, note: since < start_ms ? note : "" };
}

/**
 * Ends an open state. The given frame is the last one inside it.
 * @type {Coding}
 */
export function end(state, key, { end_ms }, scheme) {
  if (!isOpen(state, key)) throw new Refusal("Press Start first, where the mark begins.");
  const span = { label: key, start_ms: state.open[key], end_ms };
  if (end_ms <= span.start_ms) throw new Refusal("The end must come after the start.");
  if (scheme.single) requireFree(state.marks, span, scheme);
  if (!isLongEnough(span, scheme)) throw new Refusal(tooShort(key, scheme));
  return { ...lay(state, key, span.start_ms, end_ms, scheme), open: without(state.open, key) };
}

/**
 * Coding over earlier marks replaces them: refusing would lose the key press while the video plays on.
 * @type {(state: State, label: string, start_ms: number, end_ms: number, scheme: Scheme) => Outcome}
 */
function lay(state, label, start_ms, end_ms, scheme) {
  const mark = { id: newId(), label, start_ms, end_ms, answers: {} };
  const marks = paint(state.marks, mark, scheme);
  const lost = state.marks.length + 1 - marks.length;
  const note =
    lost > 0 ? `This took the place of ${lost} earlier mark${lost > 1 ? "s" : ""}. You can undo it.` : "";
  return { ...state, marks, made: rivals(marks, mark, scheme)[0], note };
}
