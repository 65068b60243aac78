/** What a person can do to the marks. Each action works on the selected interval and the shown frame. */

import { frameToMs, msToFrame, spanAt } from "../lib/time.js";
import * as rules from "./marks.js";

/**
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./marks.js").Edge} Edge
 */

/** @param {Editor} editor */
function selected({ model }) {
  if (model.index < 0) throw new rules.Refusal("Choose an interval first.");
  return model.index;
}

/** @param {Editor} editor */
function start({ model, player }) {
  rules.requireFree(model.marks, { start_ms: player.ms, end_ms: player.endMs });
  model.apply({ open_ms: player.ms });
}

/** @param {Editor} editor */
function end(editor) {
  const { model, player } = editor;
  const { open_ms } = model.state;
  if (open_ms === null) throw new rules.Refusal("Press Start first, where the interval begins.");
  const mark = { id: rules.newId(), start_ms: open_ms, end_ms: player.endMs, answers: {} };
  model.apply({ marks: rules.add(model.marks, mark, editor.rules), open_ms: null });
  model.select(mark.id);
}

/**
 * Moves an edge of the selected interval, and shows the frame just inside it.
 * @param {Editor} editor
 * @param {Edge} edge
 * @param {number} frame the first frame inside for a start, the first outside for an end
 * @param {string} [gesture]
 */
export function moveEdge(editor, edge, frame, gesture) {
  const { model, player } = editor;
  const ms = frameToMs(frame, player.clip.fps);
  const { marks, reason } = rules.moveEdge(model.marks, selected(editor), edge, ms, editor.rules);
  model.apply({ marks }, gesture);
  showEdge(editor, edge);
  editor.say(reason);
}

/**
 * @param {Editor} editor
 * @param {Edge} edge
 */
function edgeFrame(editor, edge) {
  return msToFrame(editor.model.marks[selected(editor)][edge], editor.player.clip.fps);
}

/**
 * @param {Editor} editor
 * @param {Edge} edge
 */
function showEdge(editor, edge) {
  editor.player.show(edgeFrame(editor, edge) - (edge === "end_ms" ? 1 : 0));
}

/**
 * @param {Editor} editor
 * @param {1 | -1} by
 */
function selectNeighbour({ model, player }, by) {
  const nearest =
    by > 0
      ? model.marks.find((mark) => mark.end_ms > player.ms)
      : model.marks.findLast((mark) => mark.start_ms <= player.ms);
  const mark = model.index < 0 ? nearest : model.marks[model.index + by];
  const shown = mark ?? model.marks.at(by > 0 ? 0 : -1);
  if (!shown) return;
  model.select(shown.id);
  player.seekMs(shown.start_ms);
}

/** @param {Editor} editor */
function split(editor) {
  const { model, player } = editor;
  const under = spanAt(model.marks, player.ms);
  if (under) model.select(under.id);
  model.apply({ marks: rules.split(model.marks, selected(editor), player.ms, editor.rules) });
}

/**
 * @param {Editor} editor
 * @param {string} name
 * @param {string} value
 * @param {string} [gesture]
 */
export function answer(editor, name, value, gesture) {
  editor.model.apply({ marks: rules.answer(editor.model.marks, selected(editor), name, value) }, gesture);
}

/**
 * @param {Editor} editor
 * @returns {import("../lib/commands.js").Commands}
 */
export function editorCommands(editor) {
  const { model, player } = editor;
  /** @type {(label: string, keys: string[], act: () => void, repeats?: boolean) => import("../lib/commands.js").Command} */
  const command = (label, keys, act, repeats) => ({ label, keys, repeats, run: () => editor.attempt(act) });
  /** @type {(edge: Edge, by: number) => () => void} */
  const nudge = (edge, by) => () => moveEdge(editor, edge, edgeFrame(editor, edge) + by);

  return {
    start: command("Start an interval on this frame", ["s"], () => start(editor)),
    end: command("End the interval on this frame", ["e"], () => end(editor)),
    cancel: command("Forget a start that has no end", ["Escape"], () => model.apply({ open_ms: null })),
    next: command("Choose the next interval", ["n"], () => selectNeighbour(editor, 1)),
    previous: command("Choose the previous interval", ["p"], () => selectNeighbour(editor, -1)),
    write: command("Type its answer; Enter again to leave", ["Enter"], () => editor.cards.focusText()),
    showStart: command("Show its first frame", ["Home"], () => showEdge(editor, "start_ms")),
    showEnd: command("Show its last frame", ["End"], () => showEdge(editor, "end_ms")),
    startEarlier: command("Start one frame earlier", ["g"], nudge("start_ms", -1), true),
    startLater: command("Start one frame later", ["h"], nudge("start_ms", 1), true),
    endEarlier: command("End one frame earlier", ["j"], nudge("end_ms", -1), true),
    endLater: command("End one frame later", ["k"], nudge("end_ms", 1), true),
    startHere: command("Move its start to this frame", ["Shift+s"], () =>
      moveEdge(editor, "start_ms", player.frame),
    ),
    endHere: command("Move its end to this frame", ["Shift+e"], () =>
      moveEdge(editor, "end_ms", player.frame + 1),
    ),
    loop: command("Loop it, or stop looping", ["l"], () =>
      player.setLoop(player.loop ? null : model.marks[selected(editor)]),
    ),
    split: command("Split it at this frame", ["x"], () => split(editor)),
    join: command("Join it with the next", ["m"], () =>
      model.apply({ marks: rules.join(model.marks, selected(editor)) }),
    ),
    remove: command("Delete it", ["Delete", "Backspace"], () =>
      model.apply({ marks: model.marks.toSpliced(selected(editor), 1) }),
    ),
    undo: command("Undo", ["Ctrl+z"], () => model.undo(), true),
    redo: command("Redo", ["Ctrl+Shift+z", "Ctrl+y"], () => model.redo(), true),
  };
}
