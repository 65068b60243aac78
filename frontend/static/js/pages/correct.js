import { Autosave } from "../editor/autosave.js";
import { api } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";
import { clock, gaps, spanAt, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { consensusOf, inLanes, researcherEditor } from "../truth/editor.js";
import { Reconciler } from "../truth/reconciler.js";
import { changedStretches, cutTo } from "../truth/stretches.js";

/** @typedef {import("../editor/scheme.js").Labelled} Labelled */

/**
 * @type {import("../truth/editor.js").Task & import("../truth/reconciler.js").Task &
 *   {known: Labelled[], stretches: Labelled[], version: number}}
 */
const task = pageData("task");
const wholeVideo = { start_ms: 0, end_ms: task.clip.end_ms };

/** @type {import("../timeline/rows.js").Row[]} */
const rows = [];
const editor = researcherEditor(task, {
  label: "Marks",
  rows,
  commands: {
    ...Reconciler.commands(task, () => reconciler),
    restore: { label: "Drop the correction at the playhead", keys: [], run: restore },
  },
});
/** @type {Reconciler} */
const reconciler = new Reconciler(task, editor, rows);
const { model } = editor;
const { scheme, marks: loaded } = model;
const consensus = consensusOf(task, scheme);
const autosave = new Autosave(part(editor.root, "save-state"), save);

/** @type {<T extends Labelled>(spans: readonly T[], key: string) => T[]} */
const ofLabel = (spans, key) => spans.filter(({ label }) => label === key);

/** The time in which each label's marks are the researcher's. @type {readonly Labelled[]} */
let overruled = [];
show(task.stretches);

const checked = part(editor.root, "whole", HTMLInputElement);
checked.checked = checked.disabled = scheme.labels.every(
  ({ key }) => !gaps(ofLabel(overruled, key), wholeVideo).length,
);
const settledBefore = task.settled;
checked.addEventListener("change", () => {
  const everything = scheme.labels.map(({ key }) => ({ ...wholeVideo, label: key }));
  task.settled = checked.checked ? everything : settledBefore;
  edited();
});
model.addEventListener("change", edited);

/** Correcting one label of a group corrects that time for all of them, so that they cannot overlap. */
function edited() {
  const held = [...task.stretches, ...reconciler.settled];
  const stretches = scheme.lanes.flatMap((lane) => {
    const [before, after] = [loaded, model.marks].map((marks) => scheme.track(marks, lane));
    const known = unite(scheme.track(task.known, lane));
    const changed = checked.checked ? [wholeVideo] : changedStretches(before, after, known);
    return lane.labels.flatMap(({ key }) =>
      unite([...ofLabel(held, key), ...changed]).map((span) => ({ ...span, label: key })),
    );
  });
  show(stretches);
  autosave.changed();
}

/** @param {readonly Labelled[]} stretches */
function show(stretches) {
  overruled = stretches;
  const spans = inLanes(scheme, (lane) => unite(scheme.track(stretches, lane)));
  const corrected = { name: "Corrected", spans, colour: COLOURS.orange, ownColour: true, height: 12 };
  const disputed = {
    name: "To settle",
    spans: reconciler.remaining,
    colour: COLOURS.red,
    ownColour: true,
    height: 12,
  };
  editor.lanes.companions = [corrected, consensus, ...(task.coders.length ? [disputed] : [])];
  reconciler.render();
}

/** @type {object | null} A request that may have arrived although its answer did not. */
let unanswered = null;

async function save() {
  if (unanswered) await send(unanswered);
  const marks = scheme.labels.flatMap(({ key }) => cutTo(ofLabel(overruled, key), ofLabel(model.marks, key)));
  await send({ version: task.version, stretches: overruled, marks, settled: reconciler.settled });
}

/** @param {object} correction */
async function send(correction) {
  unanswered = correction;
  try {
    task.version = (await api(task.url, "PUT", correction)).version;
    unanswered = null;
  } catch (error) {
    if (/** @type {{status?: number}} */ (error).status === 400) unanswered = null;
    throw error;
  }
}

/** Works in the chosen mark's lane or, with none chosen, in all. */
async function restore() {
  const { ms } = editor.player;
  const lane = model.chosen && scheme.laneOf(model.chosen.label);
  const here = overruled.filter(
    (span) => spanAt([span], ms) && (!lane || scheme.laneOf(span.label) === lane),
  );
  const [stretch] = unite(here);
  if (!stretch) return editor.say("Move the video into a corrected stretch first.");
  const names = [...new Set(here.map(({ label }) => scheme.laneOf(label).name))].join(", ");
  const time = `from ${clock(stretch.start_ms)} to ${clock(stretch.end_ms)}`;
  if (!confirm(`Drop your corrections ${scheme.single ? "" : `of ${names} `}${time}?`)) return;
  editor.lock(true);
  show(overruled.filter((span) => !here.includes(span)));
  autosave.changed();
  if (await autosave.flush()) {
    history.replaceState(null, "", `?t=${ms / 1000}`);
    location.reload();
  }
}
