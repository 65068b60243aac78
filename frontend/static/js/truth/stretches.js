/** Which time a correction takes over from the consensus. */

import { gaps, indexAfter, unite } from "../lib/time.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../editor/marks.js").Mark} Mark
 */

/** Time held on both sides of a change, so that a corrected edge stays put when the consensus grows. */
const MARGIN_MS = 5000;

/** @type {(spans: readonly Span[], window: Span) => Span[]} */
export const within = (spans, window) => gaps(gaps(spans, window), window);

/** @param {Mark} mark */
const content = ({ start_ms, end_ms, answers }) => JSON.stringify([start_ms, end_ms, answers]);

/**
 * The time around every interval that was added, removed or changed. The margins stop halfway to an
 * interval that was left alone, and never reach into time that nobody has looked at.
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
  return unite([...changed, ...padded]);
}
