/** What a person can do to the marks. Each action works on the chosen mark and the shown frame. */

import { clamp, frameToMs, msToFrame } from "../lib/time.js";
import * as coding from "./coding.js";
import * as rules from "./marks.js";

/**
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./marks.js").Edge} Edge
 * @typedef {import("./marks.js").Mark} Mark
 */

/** @param {Editor} editor */
function chosen({ model }) {
  const mark = model.chosen;
  if (!mark) throw new rules.Refusal("Choose a mark first.");
  return mark;
}

/**
 * @param {Editor} editor
 * @param {coding.Coding} how
 * @param {string} key of a label
 */
export function code(editor, how, key) {
  const { model, player } = editor;
  const { start_ms, end_ms, fps } = editor.rules;
  const frame = {
    start_ms: clamp(player.ms, start_ms, frameToMs(msToFrame(end_ms, fps) - 1, fps)),
    end_ms: clamp(player.endMs, start_ms, end_ms),
  };
  const outcome = how(model.state, key, frame, model.scheme);
  model.apply(outcome);
  editor.lanes.reveal(key);
  editor.say(outcome.note ?? "");
}

/** @param {Editor} editor */
function endAll(editor) {
  const { openLabels } = editor.model;
  // If one state cannot end here, the others must still be ended.
  const refusals = openLabels.map(({ key }) => editor.attempt(() => code(editor, coding.end, key)));
  editor.say(refusals.find(Boolean) ?? "");
}

/**
 * Cancels the open state that began last.
 * @param {Editor} editor
 */
function cancel(editor) {
  const { open } = editor.model.state;
  const [latest] = Object.keys(open).sort((a, b) => open[b] - open[a]);
  editor.model.apply({ open: coding.without(open, latest) });
  editor.say("");
}

/**
 * Moves an edge of the chosen mark, and shows the frame just inside it.
 * @param {Editor} editor
 * @param {Edge} edge
 * @param {number} frame the first frame inside for a start, the first outside for an end
 * @param {{together?: boolean, gesture?: string}} [options]
 */
export function moveEdge(editor, edge, frame, { together = editor.form.together, gesture } = {}) {
  const { model, player } = editor;
  const ms = frameToMs(frame, player.clip.fps);
  const { marks, reason } = rules.moveEdge(model.marks, chosen(editor), edge, ms, editor.rules, together);
  model.apply({ marks }, gesture);
  showEdge(editor, edge);
  editor.say(reason);
}

/** @type {(editor: Editor, edge: Edge) => number} */
const edgeFrame = (editor, edge) => msToFrame(chosen(editor)[edge], editor.player.clip.fps);

/**
 * How many frames an edge lies after the frame just inside it.
 * @type {(editor: Editor, edge: Edge) => number}
 */
const beyond = (editor, edge) => (edge === "end_ms" && !rules.isPoint(chosen(editor)) ? 1 : 0);

/** @type {(editor: Editor, edge: Edge) => void} */
const showEdge = (editor, edge) => editor.player.show(edgeFrame(editor, edge) - beyond(editor, edge));

/** @type {(editor: Editor, by: 1 | -1) => void} */
function chooseNeighbour({ model, player }, by) {
  const { marks, chosen } = model;
  const nearest =
    by > 0
      ? marks.find((mark) => mark.end_ms > player.ms)
      : marks.findLast((mark) => mark.start_ms <= player.ms);
  const shown = (chosen ? marks[marks.indexOf(chosen) + by] : nearest) ?? marks.at(by > 0 ? 0 : -1);
  if (!shown) return;
  model.choose(shown.id);
  player.seekMs(shown.start_ms);
}

/**
 * Splits what lies under the playhead: in the chosen mark's lane or, with none chosen, in the first.
 * @param {Editor} editor
 */
function split(editor) {
  const { model, player } = editor;
  const { label } = model.chosen ?? { label: model.scheme.labels[0].key };
  const [under] = rules.rivals(
    model.marks,
    { label, start_ms: player.ms, end_ms: player.endMs },
    model.scheme,
  );
  if (under) model.choose(under.id);
  model.apply({ marks: rules.split(model.marks, chosen(editor), player.ms, model.scheme) });
}

/** @type {(editor: Editor, name: string, value: string, gesture?: string) => void} */
export const answer = (editor, name, value, gesture) =>
  editor.model.apply({ marks: rules.answer(editor.model.marks, chosen(editor), name, value) }, gesture);

/** @type {(editor: Editor, key: string) => void} */
export function relabel(editor, key) {
  const { model } = editor;
  model.apply({ marks: rules.relabel(model.marks, chosen(editor), key, model.scheme) });
  editor.lanes.reveal(key);
}

/** @param {Editor} editor */
function loop(editor) {
  if (editor.player.loop) return editor.loop(undefined);
  if (rules.isPoint(chosen(editor))) throw new rules.Refusal("A point is too short to loop.");
  editor.loop(chosen(editor));
}

/**
 * @param {Editor} editor
 * @returns {import("../lib/commands.js").Commands}
 */
export function editorCommands(editor) {
  const { model, player, palette } = editor;
  const { scheme } = model;
  /** @type {(label: string, keys: string[], act: () => void, repeats?: boolean) => import("../lib/commands.js").Command} */
  const command = (label, keys, act, repeats) => ({ label, keys, repeats, run: () => editor.attempt(act) });
  /** @type {(edge: Edge, by: number) => () => void} */
  const nudge = (edge, by) => () => moveEdge(editor, edge, edgeFrame(editor, edge) + by);
  /** @type {(edge: Edge) => () => void} */
  const bring = (edge) => () => moveEdge(editor, edge, player.frame + beyond(editor, edge));
  /** @type {(how: coding.Coding) => () => void} */
  const only = (how) => () => code(editor, how, scheme.labels[0].key);

  /** @type {import("../lib/commands.js").Commands} */
  const marking = scheme.single
    ? {
        start: command("Start a mark on this frame", ["s"], only(coding.start)),
        end: command("End the mark on this frame", ["e"], only(coding.end)),
      }
    : {
        find: command("Find a label by its name", ["/"], () => palette.find()),
        endAll: command("End all that are open on this frame", ["Shift+Enter"], () => endAll(editor)),
        relabel: command("Give the chosen mark the next label that you press", ["F2", "a"], () =>
          palette.offerFor(chosen(editor)),
        ),
      };
  return {
    ...marking,
    cancel: command("Forget a start that has no end", ["Escape"], () => palette.withdraw() || cancel(editor)),
    next: command("Choose the next mark", ["ArrowDown", "n"], () => chooseNeighbour(editor, 1)),
    previous: command("Choose the previous mark", ["ArrowUp", "p"], () => chooseNeighbour(editor, -1)),
    write: command("Type its answer; Enter again to leave", ["Enter"], () => editor.form.focus()),
    showStart: command("Show its first frame", ["Home"], () => showEdge(editor, "start_ms")),
    showEnd: command("Show its last frame", ["End"], () => showEdge(editor, "end_ms")),
    startEarlier: command("Start one frame earlier", ["g"], nudge("start_ms", -1), true),
    startLater: command("Start one frame later", ["h"], nudge("start_ms", 1), true),
    endEarlier: command("End one frame earlier", ["j"], nudge("end_ms", -1), true),
    endLater: command("End one frame later", ["k"], nudge("end_ms", 1), true),
    startHere: command("Move its start to this frame", ["Shift+s"], bring("start_ms")),
    endHere: command("Move its end to this frame", ["Shift+e"], bring("end_ms")),
    loop: command("Loop it, or stop looping", ["l"], () => loop(editor)),
    split: command("Split it at this frame", ["x"], () => split(editor)),
    join: command("Join it with the next", ["m"], () =>
      model.apply({ marks: rules.join(model.marks, chosen(editor), scheme) }),
    ),
    remove: command("Delete it", ["Delete", "Backspace"], () =>
      model.apply({ marks: rules.replace(model.marks, [chosen(editor)], []) }),
    ),
    undo: command("Undo", ["Ctrl+z"], () => model.undo(), true),
    redo: command("Redo", ["Ctrl+Shift+z", "Ctrl+y"], () => model.redo(), true),
  };
}
