/** What a lane's marks become when a disagreement is settled. */

import { isPoint, newId, replace, rivals, sorted } from "../editor/marks.js";
import { gaps, unite } from "../lib/time.js";
import { cutTo } from "./stretches.js";

/**
 * @typedef {import("../editor/marks.js").Mark} Mark
 * @typedef {import("../editor/scheme.js").Labelled} Labelled
 * @typedef {import("../editor/scheme.js").Scheme} Scheme
 */

/**
 * All that any of the coders marked, or nothing if they gave one moment two labels of a group.
 * @param {Mark[][]} sides each coder's marks in the disputed stretch
 * @param {Labelled} stretch
 * @returns {Mark[] | undefined}
 */
export function either(sides, stretch) {
  const all = sorted(sides.flat());
  // Points that lie so close are the same events, as different people timed them.
  if (all.some(isPoint)) return sides.toSorted((a, b) => b.length - a.length)[0];
  const united = sorted(
    [...new Set(all.map(({ label }) => label))].flatMap((key) => {
      const ofLabel = all.filter(({ label }) => label === key);
      return unite(ofLabel).map((span) => ({
        .../** @type {Mark} */ (ofLabel.find(({ start_ms }) => start_ms === span.start_ms)),
        ...span,
      }));
    }),
  );
  const inside = cutTo([stretch], united);
  return inside.some((mark, n) => mark.start_ms < inside[n - 1]?.end_ms) ? undefined : united;
}

/**
 * Puts `taken` in place of the lane's marks within the stretch. One that reaches beyond the stretch goes on
 * as the mark that is there, so that no event is counted twice.
 *
 *     marks     aaaa...     stretch   ...###.
 *     taken     .aaaaa.     result    aaaaaa.
 *
 * @type {(marks: readonly Mark[], stretch: Labelled, taken: readonly Mark[], scheme: Scheme) => Mark[]}
 */
export function settle(marks, stretch, taken, scheme) {
  const old = rivals(marks, stretch, scheme);
  const remains = old.flatMap((mark) =>
    gaps([stretch], mark).map((piece, n) => ({ ...mark, ...piece, id: n ? newId() : mark.id })),
  );
  let result = replace(marks, old, remains);
  for (const source of taken) {
    const [piece] = cutTo([stretch], [source]);
    if (!piece) continue;
    const ofLabel = result.filter(({ label }) => label === source.label);
    const before = ofLabel.find(({ end_ms }) => source.start_ms < end_ms && end_ms === stretch.start_ms);
    const after = ofLabel.find(({ start_ms }) => start_ms < source.end_ms && start_ms === stretch.end_ms);
    const whole = {
      ...(before ?? after ?? { ...piece, id: newId() }),
      start_ms: (before ?? piece).start_ms,
      end_ms: (after ?? piece).end_ms,
    };
    result = replace(result, [before ?? [], after ?? []].flat(), [whole]);
  }
  return result;
}
