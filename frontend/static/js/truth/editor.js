import { Editor } from "../editor/editor.js";
import { api } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { gaps } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { intervalRow } from "../timeline/rows.js";

/**
 * @typedef {import("../lib/time.js").Span} Span
 * @typedef {import("../editor/editor.js").Task & {url: string, consensus: Span[], seen: Span[]}} Task
 */

/**
 * The editor for the researcher's own marks, with the annotators' consensus under them.
 * @param {Task} task
 * @param {import("../editor/editor.js").Options} options
 */
export function researcherEditor(task, { rows = [], ...options }) {
  const consensus = intervalRow({
    label: "Consensus",
    spans: task.consensus,
    unseen: gaps(task.seen, task.clip),
    colour: COLOURS.blue,
  });
  const renew = async () => (await api("?clip")).clip;
  const editor = new Editor(part(document, "editor"), task, {
    ...options,
    rows: [...rows, consensus],
    labelWidth: 90,
    renew,
  });
  const seconds = Number(new URLSearchParams(location.search).get("t"));
  if (seconds) editor.player.seekMs(1000 * seconds);
  return editor;
}
