/** Which time a correction takes over from the consensus. */

import { isPoint } from "../editor/marks.js";
import { gaps, indexAfter, spanAt, unite } from "../lib/time.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../editor/marks.js").Mark} Mark
 */

/** Time held on both sides of a change, so that a corrected edge stays put when the consensus grows. */
const MARGIN_MS = 5000;

/** @type {(spans: readonly Span[], window: Span) => Span[]} */
const within = (spans, window) => gaps(gaps(spans, window), window);

/**
 * The parts of the marks that lie in the stretches.
 * @type {(stretches: readonly Span[], marks: readonly Mark[]) => Omit<Mark, "id">[]}
 */
export const cutTo = (stretches, marks) =>
  marks.flatMap(({ id, ...mark }) => {
    if (isPoint(mark)) return spanAt(stretches, mark.start_ms) ? mark : [];
    return within(stretches, mark).map((piece) => ({ ...mark, ...piece }));
  });

/** @param {Mark} mark */
const content = ({ label, start_ms, end_ms, answers }) => JSON.stringify([label, start_ms, end_ms, answers]);

/**
 * The time around every mark of a lane that was added, removed or changed. The margins stop halfway to a
 * mark that was left alone, and never reach into time that nobody has looked at.
 * @param {readonly Mark[]} before
 * @param {readonly Mark[]} after
 * @param {readonly Span[]} known
 */
export function changedStretches(before, after, known) {
  const [old, present] = [before, after].map((marks) => new Set(marks.map(content)));
  const kept = after.filter((mark) => old.has(content(mark)));
  const changed = [...before, ...after].filter(
    (mark) => old.has(content(mark)) !== present.has(content(mark)),
  );
  /** @param {number} gapMs */
  const margin = (gapMs) => Math.min(MARGIN_MS, Math.floor(gapMs / 2));
  const padded = changed.flatMap(({ start_ms, end_ms }) => {
    const next = indexAfter(kept, start_ms);
    return within(known, {
      start_ms: start_ms - margin(start_ms - (kept[next - 1]?.end_ms ?? -Infinity)),
      end_ms: end_ms + margin((kept[next]?.start_ms ?? Infinity) - end_ms),
    });
  });
  const held = changed.map(({ start_ms, end_ms }) => ({ start_ms, end_ms: Math.max(end_ms, start_ms + 1) }));
  return unite([...held, ...padded]);
}
