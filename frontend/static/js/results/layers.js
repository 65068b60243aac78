/** Turns a video's results into the timeline's rows. */

import { gaps, indexAfter, spanAt, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { describeSpan, eachBar, intervalRow } from "../timeline/rows.js";
import { eachSecond, levelRow } from "./levels.js";

/**
 * @typedef {import("./data.js").Layer} Layer
 * @typedef {import("./data.js").Results} Results
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../timeline/rows.js").Row & {key: string}} KeyedRow `key` names it in the page's address
 */

const GREY = "#8691a6";
const VOTES_BLUE = "#2389c9"; // the consensus's blue, lightened to show on a dark lane too
const LOOKS = {
  corrected: { colour: COLOURS.blue, height: 20, score: "" },
  consensus: { colour: COLOURS.blue, height: 20, score: "Support" },
  model: { colour: COLOURS.green, height: 20, score: "Score" },
  recorder: { colour: COLOURS.sky, height: 14, score: "" },
  annotator: { colour: GREY, height: 11, score: "" },
};
/** A paid crowd brings hundreds of people who saw a few chunks each. Past this many, they share rows. */
const MOST_OWN_ROWS = 40;

export const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;

/**
 * @param {Results} results
 * @param {Span} whole
 * @param {KeyedRow} errors the row of disagreements, which stands between the truth and the models
 * @returns {KeyedRow[]}
 */
export function resultRows(results, whole, errors) {
  const { layers, motion } = results;
  const ofKind = (/** @type {Layer["kind"]} */ kind) => layers.filter((layer) => layer.kind === kind);
  const rowsOf = (/** @type {Layer["kind"]} */ kind) => ofKind(kind).flatMap((one) => layerRows(one, whole));
  const crowd = ofKind("annotator");
  return [
    ...rowsOf("corrected"),
    ...rowsOf("consensus"),
    errors,
    ...rowsOf("model"),
    ...(crowd.length ? [votesRow(results)] : []),
    ...rowsOf("recorder"),
    ...(crowd.length > MOST_OWN_ROWS ? sharedRows(crowd, whole) : rowsOf("annotator")),
    ...(motion.length ? [motionRow(motion)] : []),
  ];
}

/**
 * @param {Layer} layer
 * @param {Span} whole
 * @returns {KeyedRow[]}
 */
function layerRows({ key, kind, name: label, marks, seen, scores }, whole) {
  const { colour, height, score: scoreName } = LOOKS[kind];
  const unseen = gaps(seen, whole);
  /** @param {import("./data.js").Mark} mark */
  const details = ({ score, answers }) => [
    ...(scoreName && score !== null ? [`${scoreName}: ${percent(score)}`] : []),
    ...Object.entries(answers).map(([question, answer]) => `${question}: ${answer}`),
  ];
  const bars = { key, ...intervalRow({ label, spans: marks, unseen, colour, height, details }) };
  if (!scores.length) return [bars];
  const explain = (/** @type {{level: number}} */ { level }) => percent(level);
  const curve = levelRow({
    label: `${label} score`,
    steps: eachSecond(scores),
    colour,
    explain,
    smooth: true,
  });
  return [bars, { key: `${key}-score`, ...curve }];
}

/** @param {import("./data.js").Votes} votes */
export const voteSteps = ({ edges_ms, marked, seen }) =>
  seen.map((people, index) => ({
    start_ms: edges_ms[index],
    end_ms: edges_ms[index + 1],
    level: people && marked[index] / people,
    marked: marked[index],
    people,
  }));

/** @param {Results} results */
function votesRow({ votes }) {
  const steps = voteSteps(votes);
  const row = levelRow({
    label: "Share of votes",
    steps,
    colour: VOTES_BLUE,
    unseen: unite(steps.filter(({ people }) => !people)),
    explain: ({ marked, people }) => (people ? `${marked} of ${people} marked this` : "Not seen"),
  });
  return { key: "votes", ...row };
}

/** @param {number[]} motion */
function motionRow(motion) {
  const words = ["Nearly still", "Slow", "Moving", "Fast", "Very fast"];
  const explain = (/** @type {{level: number}} */ { level }) => words[Math.round(level * (words.length - 1))];
  const row = levelRow({ label: "Motion", steps: eachSecond(motion), colour: GREY, explain, smooth: true });
  return { key: "motion", ...row };
}

/**
 * Rows in which people who saw different stretches follow each other.
 * @param {Layer[]} crowd
 * @param {Span} whole
 * @returns {KeyedRow[]}
 */
function sharedRows(crowd, whole) {
  /** @type {(Span & {person: Layer})[][]} */
  const lanes = [];
  const stretches = crowd.flatMap((person) => person.seen.map((stretch) => ({ ...stretch, person })));
  for (const stretch of stretches.sort((a, b) => a.start_ms - b.start_ms)) {
    const free = lanes.find((lane) => lane[lane.length - 1].end_ms <= stretch.start_ms);
    if (free) free.push(stretch);
    else lanes.push([stretch]);
  }
  return lanes.map((lane, index) => {
    const marks = lane.flatMap(({ person: { marks }, start_ms, end_ms }) =>
      marks.slice(indexAfter(marks, start_ms), indexAfter(marks, end_ms)),
    );
    const names = { key: `annotators-${index + 1}`, name: `Annotators, row ${index + 1}` };
    const [row] = layerRows({ ...lane[0].person, ...names, marks, seen: lane }, whole);
    return {
      ...row,
      describe: (ms, view) => [spanAt(lane, ms)?.person.name, row.describe?.(ms, view)].join("\n").trim(),
    };
  });
}

/**
 * Covers the private time in every row, and has the rows say so.
 * @param {KeyedRow[]} rows
 * @param {Span[]} stretches
 * @returns {import("../timeline/rows.js").Row["paint"]} the overlay
 */
export function coverPrivate(rows, stretches) {
  for (const row of rows) {
    const describe = row.describe?.bind(row);
    row.describe = (ms, view) => {
      const stretch = spanAt(stretches, ms);
      return stretch
        ? `Private: blacked out, and left out of all results\n${describeSpan(stretch)}`
        : describe?.(ms, view);
    };
  }
  return (surface, view, height) =>
    eachBar(stretches, view, (x, width) => {
      surface.rect(x, 0, width, height, "#3a4356");
      if (width > 50) surface.text("Private", x + width / 2, Math.min(21, height / 2), "#fff", "center");
    });
}
