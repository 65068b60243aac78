/** Figures and marks in words. */

import { element } from "../lib/dom.js";
import { clock } from "../lib/time.js";
import { describeSpan } from "../timeline/rows.js";

export const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;

export const figure = (/** @type {number | null | undefined} */ score) => score?.toFixed(3) ?? "–";

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const duration = (/** @type {number} */ ms) =>
  ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;

/** @param {import("../lib/time.js").Span} span which may be a point */
export const when = (span) => (span.start_ms < span.end_ms ? describeSpan(span) : clock(span.start_ms, 1));

/** @type {Record<string, string>} */
const SCORE_NAMES = { consensus: "Support", model: "Score" };

/**
 * The lines of a mark's hover text.
 * @param {import("./data.js").Mark} mark
 * @param {import("./data.js").Layer["kind"]} kind
 */
export const details = ({ score, answers }, kind) => [
  ...(kind in SCORE_NAMES && score !== null ? [`${SCORE_NAMES[kind]}: ${percent(score)}`] : []),
  ...Object.entries(answers).map(([question, answer]) => `${question}: ${answer}`),
];

/** @param {{colour: string, kind?: string}} label */
export function swatch({ colour, kind = "state" }) {
  const node = element("i", { className: `swatch ${kind}` });
  node.style.background = colour;
  return node;
}
