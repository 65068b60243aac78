/** The rules for marked intervals, as functions from one sorted list to the next. */

import { frameToMs, msToFrame } from "../lib/time.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {Span & {id: string, answers: Record<string, string>}} Mark
 * @typedef {"start_ms" | "end_ms"} Edge
 * @typedef {Span & {fps: number, min_interval_ms: number}} Rules
 *
 * @typedef {object} Question
 * @property {string} key under which its answer is stored
 * @property {string} text
 * @property {string[]} choices none for an answer in the person's own words
 * @property {boolean} [optional]
 */

/** An edit that breaks a rule. Its message tells the person why. */
export class Refusal extends Error {}

export const newId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/** @type {(marks: readonly Mark[]) => Mark[]} */
export const sorted = (marks) => marks.toSorted((a, b) => a.start_ms - b.start_ms);

/** @param {Rules} rules */
const tooShort = (rules) => `An interval must last at least ${rules.min_interval_ms / 1000} s.`;

/** @param {number} index */
const overlaps = (index) => `Intervals cannot overlap, and interval ${index + 1} is in the way.`;

/**
 * @param {readonly Mark[]} marks
 * @param {Span} span
 */
export function requireFree(marks, span) {
  const index = marks.findIndex((mark) => mark.start_ms < span.end_ms && span.start_ms < mark.end_ms);
  if (index >= 0) throw new Refusal(overlaps(index));
}

/**
 * @param {readonly Mark[]} marks
 * @param {Mark} mark
 * @param {Rules} rules
 */
export function add(marks, mark, rules) {
  if (mark.end_ms <= mark.start_ms) throw new Refusal("The end must come after the start.");
  requireFree(marks, mark);
  if (mark.end_ms - mark.start_ms < rules.min_interval_ms) throw new Refusal(tooShort(rules));
  return sorted([...marks, mark]);
}

/**
 * Moves an edge as far toward `ms` as the rules allow, and gives the reason if it stopped short.
 * @param {readonly Mark[]} marks
 * @param {number} index
 * @param {Edge} edge
 * @param {number} ms
 * @param {Rules} rules
 */
export function moveEdge(marks, index, edge, ms, rules) {
  const { fps } = rules;
  const mark = marks[index];
  // Signed so that both edges read alike: larger is further out, and makes the interval longer.
  const [out, opposite] = edge === "end_ms" ? [1, mark.start_ms] : [-1, mark.end_ms];
  const neighbour = marks[index + out];
  const furthest = neighbour ? neighbour[out > 0 ? "start_ms" : "end_ms"] : rules[edge];

  let frame = msToFrame(opposite + out * rules.min_interval_ms, fps);
  if (out * (frameToMs(frame, fps) - opposite) < Math.max(1, rules.min_interval_ms)) frame += out;
  const nearest = frameToMs(frame, fps);

  let [allowed, reason] = out * ms < out * nearest ? [nearest, tooShort(rules)] : [ms, ""];
  if (out * allowed > out * furthest) [allowed, reason] = [furthest, neighbour ? overlaps(index + out) : ""];
  return { marks: marks.with(index, { ...mark, [edge]: allowed }), reason };
}

/**
 * @param {readonly Mark[]} marks
 * @param {number} index
 * @param {number} ms
 * @param {Rules} rules
 */
export function split(marks, index, ms, rules) {
  const mark = marks[index];
  if (ms <= mark.start_ms || ms >= mark.end_ms) {
    throw new Refusal("Move the video to where the interval should be split.");
  }
  if (Math.min(ms - mark.start_ms, mark.end_ms - ms) < rules.min_interval_ms)
    throw new Refusal(tooShort(rules));
  return marks.toSpliced(index, 1, { ...mark, end_ms: ms }, { ...mark, id: newId(), start_ms: ms });
}

/**
 * Joins an interval with the next one. The first one's answers stand; the second fills its blanks.
 * @param {readonly Mark[]} marks
 * @param {number} index
 */
export function join(marks, index) {
  const [first, second] = [marks[index], marks[index + 1]];
  if (!second) throw new Refusal("There is no later interval to join this one with.");
  const end_ms = Math.max(first.end_ms, second.end_ms);
  return marks.toSpliced(index, 2, { ...first, end_ms, answers: { ...second.answers, ...first.answers } });
}

/**
 * @param {readonly Mark[]} marks
 * @param {number} index
 * @param {string} name
 * @param {string} value
 */
export function answer(marks, index, name, value) {
  const answers = { ...marks[index].answers, [name]: value };
  if (!value) delete answers[name];
  return marks.with(index, { ...marks[index], answers });
}

/**
 * @param {Mark} mark
 * @param {Question[]} questions
 */
export const unanswered = (mark, questions) =>
  questions.filter(({ key, optional }) => !optional && !mark.answers[key]?.trim());
