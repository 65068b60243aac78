import { join, sorted } from "../editor/marks.js";

/** @typedef {import("../editor/marks.js").Mark} Mark */

/** @type {(mark: Mark | undefined) => string} */
const spanOf = (mark) => `${mark?.start_ms}-${mark?.end_ms}`;

/** @type {(mark: Mark) => string} */
const contentOf = (mark) => JSON.stringify([spanOf(mark), Object.entries(mark.answers).sort()]);

/** @type {(a: readonly Mark[], b: readonly Mark[]) => boolean} */
export const sameMarks = (a, b) => a.map(contentOf).join() === b.map(contentOf).join();

/**
 * Combines two lists of marks that each grew from `base`, keeping the changes of both.
 *
 * Where both changed the same thing, mine wins. A change outweighs a deletion. Marks that come to
 * overlap are joined.
 * @param {readonly Mark[]} base
 * @param {readonly Mark[]} mine
 * @param {readonly Mark[]} theirs
 */
export function merge(base, mine, theirs) {
  const [was, my, their] = [base, mine, theirs].map((marks) => new Map(marks.map((mark) => [mark.id, mark])));
  const ids = new Set([...my.keys(), ...their.keys()]);
  let marks = sorted([...ids].flatMap((id) => mergeMark(was.get(id), my.get(id), their.get(id)) ?? []));
  for (let index = 0; index < marks.length - 1;) {
    if (marks[index].end_ms > marks[index + 1].start_ms) marks = join(marks, index);
    else index++;
  }
  return marks;
}

/** @type {(base?: Mark, mine?: Mark, theirs?: Mark) => Mark | undefined} */
function mergeMark(base, mine, theirs) {
  if (!mine || !theirs) {
    const kept = mine ?? theirs;
    return kept && base && sameMarks([kept], [base]) ? undefined : kept;
  }
  const answers = Object.keys({ ...mine.answers, ...theirs.answers })
    .map((name) => [name, (mine.answers[name] === base?.answers[name] ? theirs : mine).answers[name]])
    .filter(([, answer]) => answer);
  return { ...(spanOf(mine) === spanOf(base) ? theirs : mine), answers: Object.fromEntries(answers) };
}
