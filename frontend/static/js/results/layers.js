/** Turns a video's results into the timeline's rows. */

import { gaps, spanAt, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { describeSpan, eachBar, intervalRow } from "../timeline/rows.js";
import { openLabel } from "./data.js";
import { makerRows } from "./final.js";
import { laneRow, laneRows } from "./lanes.js";
import { eachSecond, levelRow } from "./levels.js";
import { details, percent } from "./wording.js";

/**
 * @typedef {import("./data.js").Layer} Layer
 * @typedef {import("./data.js").Results} Results
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../timeline/rows.js").Row & Keyed} KeyedRow
 *
 * @typedef {object} Keyed
 * @property {string} key names the row in the page's address
 * @property {string} [title] names it in the menu, where its label alone would not do
 * @property {(ms: number, view: import("../timeline/viewport.js").Viewport) => string | undefined} [labelAt]
 *
 * @typedef {{label: import("./data.js").Label, whole: Span, ownColour: boolean}} Setting
 */

const GREY = "#8691a6";
const VOTES_BLUE = "#2389c9"; // the consensus's blue, lightened to show on a dark lane too
const LOOKS = {
  final: { colour: "#8a5fbf", height: 20 },
  corrected: { colour: COLOURS.blue, height: 20 },
  consensus: { colour: COLOURS.blue, height: 20 },
  model: { colour: COLOURS.green, height: 20 },
  recorder: { colour: COLOURS.sky, height: 14 },
  annotator: { colour: GREY, height: 11 },
};
/** A paid crowd brings hundreds of people who saw a few chunks each. Past this many, they share rows. */
const MOST_OWN_ROWS = 40;

/**
 * @param {Results} results
 * @param {Span} whole
 * @param {KeyedRow[]} errors the row of disagreements, which stands between the truth and the models
 * @param {string} [model] the key of the one to show under the lanes of all labels
 * @returns {KeyedRow[]}
 */
export function resultRows(results, whole, errors, model) {
  const { layers, motion, votes } = results;
  const label = openLabel(results);
  const last = motion.length ? [motionRow(motion)] : [];
  if (!label) return [...makerRows(layers), ...laneRows(results, whole, model), ...last];

  const setting = { label, whole, ownColour: results.labels.length > 1 };
  const ofKind = (/** @type {Layer["kind"]} */ kind) => layers.filter((layer) => layer.kind === kind);
  const rowsOf = (/** @type {Layer["kind"]} */ kind) =>
    ofKind(kind).flatMap((one) => layerRows(one, setting));
  const crowd = ofKind("annotator");
  return [
    ...rowsOf("final"),
    ...makerRows(layers),
    ...rowsOf("corrected"),
    ...rowsOf("consensus"),
    ...errors,
    ...rowsOf("model"),
    ...(votes.seen.length ? [votesRow(votes, setting.ownColour ? label.colour : VOTES_BLUE)] : []),
    ...rowsOf("recorder"),
    ...(crowd.length > MOST_OWN_ROWS ? sharedRows(crowd, setting) : rowsOf("annotator")),
    ...last,
  ];
}

/**
 * @param {Layer} layer
 * @param {Setting} setting
 * @returns {KeyedRow[]}
 */
function layerRows(layer, setting) {
  const { key, kind, name: label, marks: spans, seen, scores } = layer;
  const { height } = LOOKS[kind];
  const { colour } = setting.ownColour && kind !== "annotator" ? setting.label : LOOKS[kind];
  const unseen = gaps(seen, setting.whole);
  const row =
    setting.label.kind === "point"
      ? laneRow([{ label: { ...setting.label, colour }, layer }], setting.whole, { height })
      : intervalRow({ label, spans, unseen, colour, height, details: (mark) => details(mark, kind) });
  const bars = { ...row, key, label };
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

/**
 * @param {import("./data.js").Votes} votes
 * @param {string} colour
 */
function votesRow(votes, colour) {
  const steps = voteSteps(votes);
  const row = levelRow({
    label: "Share of votes",
    steps,
    colour,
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
 * @param {Setting} setting
 * @returns {KeyedRow[]}
 */
function sharedRows(crowd, setting) {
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
      marks.filter((mark) => start_ms <= mark.start_ms && mark.start_ms < end_ms),
    );
    const names = { key: `annotators-${index + 1}`, name: `Annotators, row ${index + 1}` };
    const [row] = layerRows({ ...lane[0].person, ...names, marks, seen: lane }, setting);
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
