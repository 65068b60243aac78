/** The timeline row of one lane, in which marks are chosen and dragged. */

import { clamp, clock, indexAfter, msToFrame, spanAt } from "../lib/time.js";
import { inkOn, seriesColour } from "../timeline/colours.js";
import { describeSpan, hatch } from "../timeline/rows.js";
import { moveEdge } from "./actions.js";
import { isOpen } from "./coding.js";
import { answersOf, isPoint, isShared, newId } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./scheme.js").Labelled} Labelled
 * @typedef {import("../timeline/surface.js").Surface} Surface
 * @typedef {import("../timeline/viewport.js").Viewport} Viewport
 * @typedef {import("./lanes.js").Companion} Companion
 */

/** @type {import("./marks.js").Edge[]} */
const EDGES = ["start_ms", "end_ms"];
export const STRIP_PIXELS = 5;
const POINT_PIXELS = 6;

/**
 * Calls `draw` for the spans in view, leaving out those that would add nothing to the pixel before.
 * @template {Labelled} T
 * @param {readonly T[]} track
 * @param {Viewport} view
 * @param {(span: T, left: number, right: number, index: number) => void} draw
 */
function eachVisible(track, view, draw) {
  let drawnTo = -Infinity;
  for (let index = indexAfter(track, view.ms(-POINT_PIXELS)); track[index]?.start_ms < view.end_ms; index++) {
    const [left, right] = EDGES.map((edge) => clamp(view.x(track[index][edge]), -9, view.width + 9));
    if (right - drawnTo < 1) continue;
    draw(track[index], left, right, index);
    drawnTo = right;
  }
}

/** @type {(surface: Surface, x: number, y: number, radius: number, colour: string) => void} */
const diamond = (surface, x, y, radius, colour) =>
  surface.polygon([x - radius, y, x, y - radius, x + radius, y, x, y + radius], colour);

/** @type {(surface: Surface, text: string, left: number, right: number, height: number, ink: string) => void} */
function caption(surface, text, left, right, height, ink) {
  const from = Math.max(0, left) + 5;
  if (!text || right - from < 16) return;
  surface.within(from, 0, right - from - 3, height, () => surface.text(text, 0, height / 2 + 1, ink));
}

/**
 * @param {import("./editor.js").Editor} editor
 * @param {import("./scheme.js").Lane} lane
 * @param {{label: string, height: number, strips: Companion[]}} options `strips` run along its bottom
 * @returns {import("../timeline/rows.js").Row}
 */
export function laneRow(editor, lane, { label, height: fullHeight, strips }) {
  const { model, player } = editor;
  const { scheme } = model;
  const height = fullHeight - strips.length * STRIP_PIXELS;
  const inset = scheme.single ? 4 : 1;
  const track = () => scheme.track(model.marks, lane);

  /** @type {(surface: Surface, view: Viewport, mark: Mark, left: number, right: number, index: number) => void} */
  function paintMark(surface, view, mark, left, right, index) {
    const { name, colour } = scheme.label(mark.label);
    if (isPoint(mark)) {
      diamond(surface, left, height / 2, POINT_PIXELS + 1, surface.theme.muted);
      diamond(surface, left, height / 2, POINT_PIXELS, colour);
      const room = Math.min(view.width, view.x(track()[index + 1]?.start_ms ?? Infinity)) - POINT_PIXELS;
      return caption(surface, answersOf(mark, scheme).join(" · "), left + 4, room, height, surface.theme.ink);
    }
    const width = Math.max(2, right - left);
    if (scheme.single) {
      surface.rect(left, inset, width, height - 2 * inset, seriesColour(index));
      if (width > 18) surface.text(String(index + 1), left + width / 2, height / 2 + 1, "#000", "center");
    } else {
      surface.rect(left, inset, width > 4 ? width - 1 : width, height - 2 * inset, colour);
      caption(surface, [name, ...answersOf(mark, scheme)].join(" · "), left, right, height, inkOn(colour));
    }
  }

  /** @type {(surface: Surface, view: Viewport, mark: Mark) => void} */
  function paintChosen(surface, view, mark) {
    const { ink } = surface.theme;
    const [left, right] = EDGES.map((edge) => clamp(view.x(mark[edge]), -9, view.width + 9));
    if (isPoint(mark)) {
      diamond(surface, left, height / 2, POINT_PIXELS + 3, ink);
      return diamond(surface, left, height / 2, POINT_PIXELS, scheme.label(mark.label).colour);
    }
    const [width, rim] = [Math.max(2, right - left), Math.max(0, inset - 2)];
    for (const y of [rim, height - rim - 2]) surface.rect(left, y, width, 2, ink);
    const grip = width <= 30 ? 2 : scheme.single ? 5 : 3;
    for (const x of [left, right - grip]) surface.rect(x, 0, grip, height, ink);
  }

  /** @type {(surface: Surface, view: Viewport, label: import("./scheme.js").Label) => void} */
  function paintOpen(surface, view, { key, name, colour }) {
    const { ink } = surface.theme;
    const [left, right] = [view.x(model.state.open[key]), view.x(player.endMs)];
    const [fill, alpha] = scheme.single ? [ink, 0.25] : [colour, 0.5];
    if (!scheme.single) surface.rect(left, 0, Math.max(0, right - left), height, surface.theme.lane, 0.85);
    surface.rect(left, inset, Math.max(0, right - left), height - 2 * inset, fill, alpha);
    surface.rect(left, 0, 2, height, ink);
    if (!scheme.single) caption(surface, name, left, right, height, ink);
  }

  /** @type {(surface: Surface, view: Viewport, strip: Companion) => void} */
  function paintStrip(surface, view, { spans, unseen = [], colour, ownColour }) {
    hatch(surface, view, STRIP_PIXELS, scheme.track(unseen, lane));
    eachVisible(scheme.track(spans, lane), view, (span, left, right) => {
      const fill = ownColour ? colour : scheme.label(span.label).colour;
      surface.rect(left - (isPoint(span) ? 1 : 0), 1, Math.max(2, right - left), STRIP_PIXELS - 1, fill);
    });
  }

  /** @type {<T extends Labelled>(spans: readonly T[], ms: number, reachMs: number) => T | undefined} */
  const near = (spans, ms, reachMs) => spanAt(spans, ms) ?? spanAt(spans, ms, reachMs);

  /**
   * The nearest edge within reach. If two coincide, it is the edge of the mark under the pointer.
   * @type {(ms: number, reachMs: number) => {mark: Mark, edge: import("./marks.js").Edge} | undefined}
   */
  function edgeNear(ms, reachMs) {
    const next = indexAfter(track(), ms);
    return [track()[next], track()[next - 1], track()[next + 1]]
      .filter(Boolean)
      .flatMap((mark) => EDGES.map((edge) => ({ mark, edge, distance: Math.abs(mark[edge] - ms) })))
      .filter(({ distance }) => distance <= reachMs)
      .sort((a, b) => a.distance - b.distance)[0];
  }

  return {
    label,
    height: fullHeight,

    paint(surface, view) {
      surface.rect(0, 0, view.width, fullHeight, surface.theme.lane);
      eachVisible(track(), view, (...place) => paintMark(surface, view, ...place));
      const { chosen } = editor.lanes;
      if (chosen && scheme.laneOf(chosen.label) === lane) paintChosen(surface, view, chosen);
      for (const each of lane.labels) if (isOpen(model.state, each.key)) paintOpen(surface, view, each);
      strips.forEach((strip, n) =>
        surface.within(0, height + n * STRIP_PIXELS, view.width, STRIP_PIXELS, () =>
          paintStrip(surface, view, strip),
        ),
      );
    },

    describe(ms, view) {
      const reachMs = POINT_PIXELS * view.msPerPixel;
      /** @type {(span: Labelled) => string} */
      const words = (span) =>
        `${scheme.label(span.label).name} ${isPoint(span) ? clock(span.start_ms, 2) : describeSpan(span)}`;
      const mark = near(track(), ms, reachMs);
      if (scheme.single) return mark && describeSpan(mark);
      const beneath = strips.flatMap(({ name, spans, ownColour }) => {
        const span = near(scheme.track(spans, lane), ms, reachMs);
        return span ? `${name}: ${ownColour ? describeSpan(span) : words(span)}` : [];
      });
      return [...(mark ? [words(mark), ...answersOf(mark, scheme)] : []), ...beneath].join("\n");
    },

    click(ms, reachMs) {
      const mark = spanAt(track(), ms) ?? edgeNear(ms, reachMs)?.mark;
      if (mark) model.choose(mark.id);
      if (mark && isPoint(mark)) player.seekMs(mark.start_ms);
    },

    grab(ms, reachMs) {
      const { mark, edge } = edgeNear(ms, reachMs) ?? {};
      if (!mark || !edge || editor.locked) return undefined;
      // Decided once, or an edge that is dragged up to its neighbour would begin to push it.
      const together = isShared(model.marks, mark, edge, scheme) && !editor.form.apart;
      const gesture = newId();
      return {
        move(to) {
          model.choose(mark.id);
          const frame = msToFrame(to + mark[edge] - ms, player.clip.fps);
          editor.attempt(() => moveEdge(editor, edge, frame, { together, gesture }));
        },
      };
    },
  };
}
