/** A box that the owner draws: its time, and the keyframes that it passes through. */

import { clamp } from "../lib/time.js";

/**
 * @typedef {number[]} Box left, top, right and bottom, in fractions of the picture
 * @typedef {{time_ms: number, box: Box}} Keyframe
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {Span & {id?: number, version?: number, keyframes: Keyframe[], follows: boolean}} Drawing
 */

const LEAST_SIZE = 0.01;

/**
 * Where the box is, going straight from keyframe to keyframe.
 * @param {Drawing} drawing
 * @param {number} ms
 */
export function boxAt({ keyframes }, ms) {
  const before = keyframes.findLast(({ time_ms }) => time_ms <= ms) ?? keyframes[0];
  const after = keyframes.find(({ time_ms }) => time_ms >= ms) ?? before;
  const share = after === before ? 0 : (ms - before.time_ms) / (after.time_ms - before.time_ms);
  return before.box.map((edge, index) => edge + share * (after.box[index] - edge));
}

/**
 * Sets the box's position in one frame, and extends its time to include that frame.
 * @param {Drawing} drawing
 * @param {Span} frame
 * @param {Box} box
 * @returns {Drawing}
 */
export function withKeyframe(drawing, frame, box) {
  const others = drawing.keyframes.filter(({ time_ms }) => time_ms !== frame.start_ms);
  return {
    ...drawing,
    start_ms: Math.min(drawing.start_ms, frame.start_ms),
    end_ms: Math.max(drawing.end_ms, frame.end_ms),
    keyframes: [...others, { time_ms: frame.start_ms, box }].sort((a, b) => a.time_ms - b.time_ms),
  };
}

/**
 * Starts or ends the box at a frame. If that cuts keyframes off, a new one there keeps its path.
 * @param {Drawing} drawing
 * @param {"start_ms" | "end_ms"} edge
 * @param {Span} frame
 * @returns {Drawing}
 */
export function withEdge(drawing, edge, frame) {
  const keyframes = drawing.keyframes.filter(({ time_ms }) =>
    edge === "start_ms" ? time_ms >= frame.start_ms : time_ms < frame.end_ms,
  );
  const cut = { ...drawing, [edge]: frame[edge], keyframes };
  const isWhole = keyframes.length === drawing.keyframes.length;
  return isWhole ? cut : withKeyframe(cut, frame, boxAt(drawing, frame.start_ms));
}

/**
 * The box between two corners, within the picture and never too small to be picked up again.
 * @param {Box} corners
 * @returns {Box}
 */
export function boxBetween([x1, y1, x2, y2]) {
  const [left, top] = [Math.min(x1, x2), Math.min(y1, y2)].map((edge) => clamp(edge, 0, 1 - LEAST_SIZE));
  const right = clamp(Math.max(x1, x2), left + LEAST_SIZE, 1);
  return [left, top, right, clamp(Math.max(y1, y2), top + LEAST_SIZE, 1)];
}

/**
 * The box after a drag by `[x, y]` of all of it, or of its lower right corner.
 * @param {Box} box
 * @param {number[]} shift
 * @param {boolean} byCorner
 */
export function dragged([left, top, right, bottom], [x, y], byCorner) {
  return boxBetween([byCorner ? left : left + x, byCorner ? top : top + y, right + x, bottom + y]);
}
