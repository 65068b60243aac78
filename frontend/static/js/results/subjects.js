/** What can be compared with the truth: models, recorders and, failing those, the voters with each other. */

import { unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { openLabel, partsOf } from "./data.js";
import { voteSteps } from "./layers.js";
import { count, duration } from "./wording.js";

/**
 * @typedef {import("../lib/time.js").Span & {of?: string}} Difference `of` names its label, among several
 * @typedef {{name: string, colour: string, spans: Difference[]}} Kind
 * @typedef {{name: string, score: number | null, trivial: number | null}} Figure
 *
 * @typedef {object} Subject
 * @property {string} key
 * @property {string} label
 * @property {Kind[]} kinds
 * @property {Figure[]} figures
 * @property {string} basis what the figures rest on
 * @property {import("./data.js").Layer} [layer]
 */

/**
 * @param {import("./data.js").Results} results
 * @returns {Subject[]}
 */
export function subjectsOf(results) {
  const label = openLabel(results);
  if (!label) return results.models.map((model) => overAllLabels(results, model));
  const compared = results.layers.flatMap((layer) => onOneLabel(label, layer) ?? []);
  return [...compared, ...splitVotes(results.votes)];
}

/**
 * @param {import("./data.js").Label} label
 * @param {import("./data.js").Layer} layer
 * @returns {Subject | undefined}
 */
function onOneLabel(label, layer) {
  const { key, name, comparison } = layer;
  if (!comparison) return undefined;
  const all =
    label.kind === "point"
      ? [{ name: "Point F1", score: comparison.event_f1, trivial: comparison.trivial_f1 }]
      : [
          { name: "Frame F1", score: comparison.frame_f1, trivial: comparison.trivial_f1 },
          { name: "Boundary F1", score: comparison.boundary_f1, trivial: comparison.trivial_boundary_f1 },
        ];
  const figures = all.filter(({ score }) => score !== null);
  const time = `${duration(comparison.compared_ms)} of this video`;
  const basis = figures.length
    ? `Compared with the consensus over ${time}.`
    : `Too little is marked in ${time} to give a figure.`;
  return {
    key,
    label: name,
    kinds: errors(comparison.misses, comparison.false_alarms),
    figures,
    basis,
    layer,
  };
}

/**
 * @param {import("./data.js").Results} results
 * @param {import("./data.js").ModelDetails} model
 * @returns {Subject}
 */
function overAllLabels(results, { key, name, mean }) {
  const parts = partsOf(results, key);
  /** @param {"misses" | "false_alarms"} kind */
  const all = (kind) =>
    parts.flatMap(({ label, layer }) =>
      (layer.comparison?.[kind] ?? []).map((span) => ({ ...span, of: label.name })),
    );
  return {
    key,
    label: name,
    kinds: parts.some(({ layer }) => layer.comparison) ? errors(all("misses"), all("false_alarms")) : [],
    figures: mean ? [{ name: "Mean F1", score: mean.f1, trivial: mean.trivial_f1 }] : [],
    basis: mean ? `Over ${count(mean.labels, "label")}, in ${duration(mean.compared_ms)} of this video.` : "",
    layer: parts[0]?.layer,
  };
}

/** @type {(misses: Difference[], falseAlarms: Difference[]) => Kind[]} */
const errors = (misses, falseAlarms) => [
  { name: "Missed", colour: COLOURS.orange, spans: misses },
  { name: "False alarm", colour: COLOURS.pink, spans: falseAlarms },
];

/**
 * @param {import("./data.js").Votes} votes
 * @returns {Subject[]}
 */
function splitVotes(votes) {
  if (!votes.seen.some((people) => people > 1)) return [];
  const split = voteSteps(votes).filter(
    ({ marked, people }) => people && 3 * Math.min(marked, people - marked) >= people,
  );
  const kinds = [{ name: "A third or more disagree", colour: COLOURS.orange, spans: unite(split) }];
  return [{ key: "votes", label: "Split votes", kinds, figures: [], basis: "" }];
}
