import { Autosave } from "../editor/autosave.js";
import { api } from "../lib/api.js";
import { pageData, part } from "../lib/dom.js";
import { clock, gaps, spanAt, unite } from "../lib/time.js";
import { COLOURS } from "../timeline/colours.js";
import { intervalRow } from "../timeline/rows.js";
import { researcherEditor } from "../truth/editor.js";
import { changedStretches, within } from "../truth/stretches.js";

/** @typedef {import("../lib/time.js").Span} Span */

/** @type {import("../truth/editor.js").Task & {known: Span[], stretches: Span[], version: number}} */
const task = pageData("task");
const wholeVideo = { start_ms: 0, end_ms: task.clip.end_ms };

const overruled = intervalRow({
  label: "Corrected",
  spans: task.stretches,
  colour: COLOURS.orange,
  height: 12,
});
const editor = researcherEditor(task, {
  label: "Intervals",
  rows: [overruled],
  commands: { restore: { label: "Drop the correction at the playhead", keys: [], run: restore } },
});
const loaded = editor.model.marks;
const autosave = new Autosave(part(editor.root, "save-state"), save);

const checked = part(editor.root, "whole", HTMLInputElement);
checked.checked = checked.disabled = gaps(task.stretches, wholeVideo).length === 0;
checked.addEventListener("change", edited);
editor.model.addEventListener("change", edited);

function edited() {
  const changed = changedStretches(loaded, editor.model.marks, task.known);
  overrule(checked.checked ? [wholeVideo] : unite([...task.stretches, ...changed]));
}

/** @param {readonly Span[]} stretches */
function overrule(stretches) {
  overruled.spans = stretches;
  editor.timeline.redraw();
  autosave.changed();
}

/** @type {object | null} A request that may have arrived although its answer did not. */
let unanswered = null;

async function save() {
  if (unanswered) await send(unanswered);
  const stretches = overruled.spans;
  const marks = editor.model.marks.flatMap((mark) =>
    within(stretches, mark).map((piece) => ({ ...piece, answers: mark.answers })),
  );
  await send({ version: task.version, stretches, marks });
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

async function restore() {
  const { ms } = editor.player;
  const stretch = spanAt(overruled.spans, ms);
  if (!stretch) return editor.say("Move the video into a corrected stretch first.");
  if (!confirm(`Drop your corrections from ${clock(stretch.start_ms)} to ${clock(stretch.end_ms)}?`)) return;
  editor.lock(true);
  overrule(overruled.spans.filter((each) => each !== stretch));
  if (await autosave.flush()) {
    history.replaceState(null, "", `?t=${ms / 1000}`);
    location.reload();
  }
}
