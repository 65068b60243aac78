import { Editor } from "../editor/editor.js";
import { sorted } from "../editor/marks.js";
import { api } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { gaps, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";

/**
 * @typedef {import("../editor/scheme.js").Labelled} Labelled
 * @typedef {import("../editor/scheme.js").Lane} Lane
 * @typedef {import("../editor/scheme.js").Scheme} Scheme
 * @typedef {import("../editor/editor.js").Task & {url: string, consensus: Labelled[], seen: Labelled[]}} Task
 */

/**
 * The editor for the researcher's own marks.
 * @param {Task} task
 * @param {import("../editor/editor.js").Options} options
 */
export function researcherEditor(task, options) {
  // Back and Forward bring a page out of the browser's cache, with the marks from before the last edits.
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted || arrival.type === "back_forward") location.reload();
  });

  const renew = async () => (await api("?clip")).clip;
  const editor = new Editor(part(document, "editor"), task, { ...options, renew });
  const seconds = Number(new URLSearchParams(location.search).get("t"));
  if (seconds) editor.player.seekMs(1000 * seconds);
  return editor;
}

/**
 * Spans that belong to whole lanes, each under its lane's first label.
 * @type {(scheme: Scheme, spansOf: (lane: Lane) => import("../lib/time.js").Span[]) => Labelled[]}
 */
export const inLanes = (scheme, spansOf) =>
  scheme.lanes.flatMap((lane) => spansOf(lane).map((span) => ({ ...span, label: lane.labels[0].key })));

/** @type {(task: Task, scheme: Scheme) => import("../editor/lanes.js").Companion} */
export const consensusOf = ({ consensus, seen, clip }, scheme) => ({
  name: "Consensus",
  spans: sorted(consensus),
  unseen: inLanes(scheme, (lane) => gaps(unite(scheme.track(seen, lane)), clip)),
  colour: COLOURS.blue,
});
