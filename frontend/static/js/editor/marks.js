/** The rules for marks, as functions from one sorted list of all labels' marks to the next. */

import { clamp, clock, frameToMs, gaps, msToFrame } from "../lib/time.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("./scheme.js").Scheme} Scheme
 * @typedef {import("./scheme.js").Labelled} Labelled
 * @typedef {Labelled & {id: string, answers: Record<string, string>}} Mark A point ends where it starts.
 * @typedef {"start_ms" | "end_ms"} Edge
 * @typedef {Span & {fps: number, scheme: Scheme}} Rules
 */

/** An edit that breaks a rule. Its message tells the person why. */
export class Refusal extends Error {}

export const newId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/**
 * An id that comes out the same in every tab that makes this mark from the same ones (FNV-1a).
 * @param {Mark[]} sources
 */
function derivedId(...sources) {
  let hash = 0x811c9dc5;
  for (const letter of sources.map((mark) => [mark.id, mark.start_ms, mark.end_ms]).join()) {
    hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
  }
  return (hash >>> 0).toString(36);
}

/** @type {<T extends Labelled>(marks: readonly T[]) => T[]} */
export const sorted = (marks) =>
  marks.toSorted((a, b) => a.start_ms - b.start_ms || (a.label < b.label ? -1 : 1));

/** @type {(marks: readonly Mark[], old: Mark[], fresh: Mark[]) => Mark[]} */
export const replace = (marks, old, fresh) =>
  sorted([...marks.filter((each) => !old.includes(each)), ...fresh]);

/** @param {Span} span */
export const isPoint = (span) => span.start_ms === span.end_ms;

/** @type {(span: Labelled, scheme: Scheme) => boolean} */
export const isLongEnough = (span, scheme) =>
  span.end_ms - span.start_ms >= Math.max(1, scheme.label(span.label).shortest_ms);

/** @type {(key: string, scheme: Scheme) => string} */
export function tooShort(key, scheme) {
  const { name, shortest_ms } = scheme.label(key);
  const least = shortest_ms ? `${shortest_ms / 1000} s` : "one frame";
  return `${scheme.single ? "A mark" : `“${name}”`} must last at least ${least}.`;
}

/**
 * What a message calls a mark: "mark 2", or "“walking” at 0:12.33".
 * @type {(marks: readonly Mark[], mark: Mark, scheme: Scheme) => string}
 */
export const nameOf = (marks, mark, scheme) =>
  scheme.single
    ? `mark ${marks.indexOf(mark) + 1}`
    : `“${scheme.label(mark.label).name}” at ${clock(mark.start_ms, 2)}`;

/** @type {typeof nameOf} */
const inTheWay = (marks, mark, scheme) =>
  `${scheme.single ? "Marks" : "Marks in one lane"} cannot overlap, ` +
  `and ${nameOf(marks, mark, scheme)} is in the way.`;

/**
 * The marks that conflict with `span`.
 * @type {(marks: readonly Mark[], span: Labelled, scheme: Scheme) => Mark[]}
 */
export const rivals = (marks, { start_ms, end_ms, label }, scheme) =>
  marks.filter(
    (mark) =>
      (mark.start_ms === start_ms || (mark.start_ms < end_ms && start_ms < mark.end_ms)) &&
      scheme.laneOf(mark.label) === scheme.laneOf(label),
  );

/** @type {(marks: readonly Mark[], span: Labelled, scheme: Scheme) => void} */
export function requireFree(marks, span, scheme) {
  const [rival] = rivals(marks, span, scheme);
  if (rival) throw new Refusal(inTheWay(marks, rival, scheme));
}

/**
 * The mark before (-1) or after (1) this one in its lane.
 * @type {(marks: readonly Mark[], mark: Mark, by: number, scheme: Scheme) => Mark | undefined}
 */
export function neighbour(marks, mark, by, scheme) {
  const track = scheme.track(marks, scheme.laneOf(mark.label));
  return track[track.indexOf(mark) + by];
}

/**
 * Whether the next mark beyond an edge begins or ends exactly there.
 * @type {(marks: readonly Mark[], mark: Mark, edge: Edge, scheme: Scheme) => boolean}
 */
export const isShared = (marks, mark, edge, scheme) =>
  edge === "end_ms"
    ? neighbour(marks, mark, 1, scheme)?.start_ms === mark.end_ms
    : neighbour(marks, mark, -1, scheme)?.end_ms === mark.start_ms;

/**
 * Lays a mark over its lane. It joins the marks of its own label that it meets, and cuts the others back.
 *
 *     before   aaaaaa bbbb aaaa
 *     mark        bbbbbb
 *     after    aaabbbbbbbb aaaa
 *
 * @type {(marks: readonly Mark[], mark: Mark, scheme: Scheme) => Mark[]}
 */
export function paint(marks, mark, scheme) {
  const under = rivals(marks, mark, scheme);
  const remains = under
    .filter(({ label }) => label !== mark.label)
    .flatMap((other) =>
      gaps([mark], other).map((piece, n) => ({
        ...other,
        ...piece,
        id: n ? derivedId(other, mark) : other.id,
      })),
    )
    .filter((piece) => isLongEnough(piece, scheme));
  const twins = under.filter(({ label }) => label === mark.label);
  // A joined mark is a new one, so that undoing one of its parts cannot take the others away.
  const joined = twins.reduce(
    (whole, twin) => ({ ...united(whole, twin), id: derivedId(whole, twin) }),
    mark,
  );
  return replace(marks, under, [...remains, joined]);
}

/**
 * Keeps the first mark's answers, and fills its blanks from the second.
 * @type {(first: Mark, second: Mark) => Mark}
 */
const united = (first, second) => ({
  ...first,
  start_ms: Math.min(first.start_ms, second.start_ms),
  end_ms: Math.max(first.end_ms, second.end_ms),
  answers: { ...second.answers, ...first.answers },
});

/**
 * How near a mark's edge can come to its other one. `out` is 1 for the end and -1 for the start.
 * @type {(mark: Mark, out: number, rules: Rules) => number}
 */
function innermost(mark, out, { fps, scheme }) {
  const { shortest_ms } = scheme.label(mark.label);
  const opposite = out > 0 ? mark.start_ms : mark.end_ms;
  let frame = msToFrame(opposite + out * shortest_ms, fps);
  if (out * (frameToMs(frame, fps) - opposite) < Math.max(1, shortest_ms)) frame += out;
  // An imported mark may be too short already, and must not grow by itself.
  return out > 0
    ? Math.min(frameToMs(frame, fps), mark.end_ms)
    : Math.max(frameToMs(frame, fps), mark.start_ms);
}

/**
 * Moves an edge as far toward `ms` as the rules allow, and gives the reason if it stopped short.
 * @param {readonly Mark[]} marks
 * @param {Mark} mark
 * @param {Edge} edge
 * @param {number} ms
 * @param {Rules} rules
 * @param {boolean} [together] whether a neighbour that shares the edge moves with it
 */
export function moveEdge(marks, mark, edge, ms, rules, together = false) {
  const { scheme } = rules;
  if (isPoint(mark)) return movePoint(marks, mark, ms, rules);
  // Signed so that both edges read alike: larger is further out, and makes the mark longer.
  const [out, facing] = edge === "end_ms" ? [1, "start_ms"] : [-1, "end_ms"];
  const next = neighbour(marks, mark, out, scheme);
  const pushed = next && together && isShared(marks, mark, edge, scheme) ? [next] : [];

  let [furthest, obstacle] = [rules[edge], ""];
  if (next && pushed.length)
    [furthest, obstacle] = [innermost(next, -out, rules), tooShort(next.label, scheme)];
  else if (next) [furthest, obstacle] = [next[/** @type {Edge} */ (facing)], inTheWay(marks, next, scheme)];

  const nearest = innermost(mark, out, rules);
  let [allowed, reason] = out * ms < out * nearest ? [nearest, tooShort(mark.label, scheme)] : [ms, ""];
  if (out * allowed > out * furthest) [allowed, reason] = [furthest, obstacle];
  const moved = [{ ...mark, [edge]: allowed }, ...pushed.map((each) => ({ ...each, [facing]: allowed }))];
  return { marks: replace(marks, [mark, ...pushed], moved), reason };
}

/** @type {(marks: readonly Mark[], mark: Mark, ms: number, rules: Rules) => {marks: readonly Mark[], reason: string}} */
function movePoint(marks, mark, ms, { start_ms, end_ms, fps, scheme }) {
  const at = clamp(ms, start_ms, frameToMs(msToFrame(end_ms, fps) - 1, fps));
  const moved = { ...mark, start_ms: at, end_ms: at };
  const [rival] = rivals(marks, moved, scheme);
  if (rival) return { marks, reason: rival === mark ? "" : inTheWay(marks, rival, scheme) };
  return { marks: replace(marks, [mark], [moved]), reason: "" };
}

/** @type {(marks: readonly Mark[], mark: Mark, ms: number, scheme: Scheme) => Mark[]} */
export function split(marks, mark, ms, scheme) {
  if (ms <= mark.start_ms || ms >= mark.end_ms) {
    throw new Refusal("Move the video to where the mark should be split.");
  }
  const halves = [
    { ...mark, end_ms: ms },
    { ...mark, id: newId(), start_ms: ms },
  ];
  if (!halves.every((half) => isLongEnough(half, scheme))) throw new Refusal(tooShort(mark.label, scheme));
  return replace(marks, [mark], halves);
}

/**
 * Joins an interval with the next one in its lane.
 * @type {(marks: readonly Mark[], mark: Mark, scheme: Scheme) => Mark[]}
 */
export function join(marks, mark, scheme) {
  const next = neighbour(marks, mark, 1, scheme);
  if (isPoint(mark)) throw new Refusal("Points cannot be joined.");
  if (!next) throw new Refusal("There is no later mark to join this one with.");
  if (next.label !== mark.label) {
    throw new Refusal(`The next mark is ${nameOf(marks, next, scheme)}. Give both the same label first.`);
  }
  return replace(marks, [mark, next], [united(mark, next)]);
}

/**
 * Gives a mark another label. It keeps the answers that fit the new label's questions.
 * @type {(marks: readonly Mark[], mark: Mark, key: string, scheme: Scheme) => Mark[]}
 */
export function relabel(marks, mark, key, scheme) {
  const { name, kind, questions } = scheme.label(key);
  if (kind !== scheme.label(mark.label).kind) {
    throw new Refusal(`“${name}” is a ${kind}, and the chosen mark is not.`);
  }
  const answers = Object.entries(mark.answers).filter(([name, value]) =>
    questions.some(({ key, choices }) => key === name && (!choices.length || choices.includes(value))),
  );
  const changed = { ...mark, label: key, answers: Object.fromEntries(answers) };
  if (kind === "state" && !isLongEnough(changed, scheme)) throw new Refusal(tooShort(key, scheme));
  requireFree(replace(marks, [mark], []), changed, scheme);
  return replace(marks, [mark], [changed]);
}

/** @type {(marks: readonly Mark[], mark: Mark, name: string, value: string) => Mark[]} */
export function answer(marks, mark, name, value) {
  const answers = { ...mark.answers, [name]: value };
  if (!value) delete answers[name];
  return replace(marks, [mark], [{ ...mark, answers }]);
}

/** @type {(mark: Mark, scheme: Scheme) => import("./scheme.js").Question[]} */
export const unanswered = (mark, scheme) =>
  scheme.label(mark.label).questions.filter(({ key, optional }) => !optional && !mark.answers[key]?.trim());

/**
 * A mark's answers, in the order of the questions.
 * @type {(mark: Mark, scheme: Scheme) => string[]}
 */
export const answersOf = (mark, scheme) =>
  scheme.label(mark.label).questions.flatMap(({ key }) => mark.answers[key] ?? []);
