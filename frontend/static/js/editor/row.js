import { clamp, indexAfter, msToFrame, spanAt } from "../lib/time.js";
import { seriesColour } from "../timeline/colours.js";
import { describeSpan } from "../timeline/rows.js";
import { moveEdge } from "./actions.js";
import { newId } from "./marks.js";

/** @type {import("./marks.js").Edge[]} */
const EDGES = ["start_ms", "end_ms"];

/**
 * The timeline row in which marks are chosen and their edges dragged.
 * @param {import("./editor.js").Editor} editor
 * @param {string} label
 * @returns {import("../timeline/rows.js").Row}
 */
export function marksRow(editor, label) {
  const { model, player } = editor;
  return {
    label,
    height: 40,

    paint(surface, view, height) {
      const { lane, ink } = surface.theme;
      const { marks, index: chosen } = model;
      surface.rect(0, 0, view.width, height, lane);
      for (let index = indexAfter(marks, view.start_ms); marks[index]?.start_ms < view.end_ms; index++) {
        const [left, right] = EDGES.map((edge) => clamp(view.x(marks[index][edge]), -9, view.width + 9));
        const width = Math.max(2, right - left);
        surface.rect(left, 4, width, height - 8, seriesColour(index));
        if (width > 18) surface.text(String(index + 1), left + width / 2, height / 2 + 1, "#000", "center");
        if (index !== chosen) continue;
        for (const y of [2, height - 4]) surface.rect(left, y, width, 2, ink);
        const grip = width > 30 ? 5 : 2;
        for (const x of [left, right - grip]) surface.rect(x, 0, grip, height, ink);
      }
      const { open_ms } = model.state;
      if (open_ms === null) return;
      const left = view.x(open_ms);
      surface.rect(left, 4, Math.max(0, view.x(player.endMs) - left), height - 8, ink, 0.25);
      surface.rect(left, 0, 2, height, ink);
    },

    describe(ms) {
      const mark = spanAt(model.marks, ms);
      return mark && describeSpan(mark);
    },

    click(ms) {
      const mark = spanAt(model.marks, ms);
      if (mark) model.select(mark.id);
    },

    grab(ms, reachMs) {
      // Where two intervals touch, the edge belongs to the one that the pointer is over.
      const mark = spanAt(model.marks, ms) ?? spanAt(model.marks, ms, reachMs);
      if (!mark || editor.locked) return undefined;
      const edge = ms - mark.start_ms < mark.end_ms - ms ? "start_ms" : "end_ms";
      if (Math.abs(mark[edge] - ms) > reachMs) return undefined;
      const gesture = newId();
      return {
        move(to) {
          model.select(mark.id);
          const frame = msToFrame(to + mark[edge] - ms, player.clip.fps);
          editor.attempt(() => moveEdge(editor, edge, frame, gesture));
        },
      };
    },
  };
}
