import { part } from "../lib/dom.js";
import { clamp } from "../lib/time.js";
import { DARK, LIGHT } from "./colours.js";
import { connectGestures } from "./gestures.js";
import { axisRow } from "./rows.js";
import { canvasSurface, shortened } from "./surface.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("./rows.js").Row} Row */

export const ROW_GAP = 3;
const darkMode = matchMedia("(prefers-color-scheme: dark)");

/**
 * Rows on a zoomable time axis, in step with a player. It fires `view` after each pan or zoom.
 *
 * The playhead is an element of its own, so playing repaints nothing.
 */
export class Timeline extends EventTarget {
  /** Painted across all rows, over them. @type {Row["paint"][]} */
  overlays = [];
  width = 0;

  /** @type {Row[]} */
  #rows = [];
  #axis;
  /** Shown while the clip has sound. Its code is fetched when it is first painted. @type {Row} */
  #sound = {
    label: "Sound",
    height: 28,
    paint: async () => {
      this.#sound.paint = () => {};
      this.#sound.paint = (await import("./waveform.js")).waveformPainter(this);
      this.redraw();
    },
  };
  #labelWidth;
  #redrawing = false;
  #dragging = false;

  /**
   * @param {HTMLElement} root the markup of components/timeline.html
   * @param {import("../player/player.js").Player} player
   * @param {{rows?: Row[], labelWidth?: number}} [options]
   */
  constructor(root, player, { rows = [], labelWidth = 120 } = {}) {
    super();
    this.root = root;
    this.player = player;
    this.#labelWidth = labelWidth;
    this.canvas = part(root, "canvas", HTMLCanvasElement);
    this.playhead = part(root, "playhead");
    this.view = new Viewport(player.clip);
    this.#axis = this.#scrubbingAxis();
    this.rows = rows;
    this.#measure();

    connectGestures(this, this.canvas);
    new ResizeObserver(() => this.#measure()).observe(root);
    darkMode.addEventListener("change", () => this.redraw());
    player.addEventListener("frame", () => this.#follow());
    player.addEventListener("film", () => this.redraw());
    player.addEventListener("load", () => {
      this.view = new Viewport(player.clip);
      this.#axis = this.#scrubbingAxis();
      this.#measure();
    });
  }

  /** The waveform's row, or none if there is no sound. */
  get soundRows() {
    return this.player.clip.waveform ? [this.#sound] : [];
  }

  get rows() {
    return this.#rows;
  }

  set rows(rows) {
    this.#rows = rows;
    this.redraw();
  }

  get labelWidth() {
    return this.#labelWidth;
  }

  set labelWidth(pixels) {
    this.#labelWidth = pixels;
    this.#measure();
  }

  get height() {
    return this.#layout().reduce((sum, { row }) => sum + row.height + ROW_GAP, 0);
  }

  /** Asks for one repaint before the next screen refresh, however often it is called. */
  redraw() {
    if (this.#redrawing) return;
    this.#redrawing = true;
    requestAnimationFrame(() => {
      this.#redrawing = false;
      if (!this.width) return;
      this.paint(canvasSurface(this.canvas, this.width, this.height, darkMode.matches ? DARK : LIGHT));
      this.#placePlayhead();
    });
  }

  /** @param {import("./surface.js").Surface} surface */
  paint(surface) {
    const { view, labelWidth } = this;
    for (const { row, top } of this.#layout()) {
      if (labelWidth && row.label) {
        const label = shortened(row.label, labelWidth - 6);
        surface.within(0, top - ROW_GAP, labelWidth - 6, row.height + 2 * ROW_GAP, () =>
          surface.text(label, 0, row.height / 2 + ROW_GAP + 1, surface.theme.ink),
        );
      }
      surface.within(labelWidth, top, view.width, row.height, () => row.paint(surface, view, row.height));
    }
    const top = this.#axis.height + ROW_GAP;
    const height = this.height - top - ROW_GAP;
    for (const paint of this.overlays) {
      surface.within(labelWidth, top, view.width, height, () => paint(surface, view, height));
    }
  }

  /** @param {import("../lib/time.js").Span} span */
  show({ start_ms, end_ms }) {
    this.#place((start_ms + end_ms) / 2, 0.5, end_ms - start_ms);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.#place(this.view.ms(pixels), 0, this.view.lengthMs);
  }

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} [ms] the time that stays in place; by default the playhead, if it is in view
   */
  zoom(factor, ms = clamp(this.player.ms, this.view.start_ms, this.view.end_ms)) {
    this.#place(ms, this.view.x(ms) / this.view.width, this.view.lengthMs / factor);
  }

  /**
   * Goes to the frame that is on screen at `ms`.
   * @param {number} ms
   */
  seek(ms) {
    this.player.seek(Math.floor((ms * this.player.clip.fps) / 1000));
  }

  /**
   * The view does not scroll during a drag, as that would move the time under the pointer.
   * @param {import("./rows.js").Drag} dragged
   * @param {number} ms
   */
  drag(dragged, ms) {
    this.#dragging = true;
    dragged.move(clamp(ms, this.view.start_ms, this.view.end_ms));
    this.#dragging = false;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.#layout().findLast(({ top }) => top <= y)?.row;
  }

  /**
   * @param {string | undefined} text
   * @param {MouseEvent} pointer
   */
  showTip(text, { clientX, clientY }) {
    const tip = part(this.root, "tip");
    [tip.hidden, tip.textContent] = [!text, text ?? ""];
    if (!text) return;
    tip.style.left = `${clamp(clientX + 12, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.max(0, clientY - tip.offsetHeight - 12)}px`;
  }

  /** @returns {Row} */
  #scrubbingAxis() {
    return { ...axisRow(this.player.clip.fps), grab: () => ({ move: (ms) => this.seek(ms) }) };
  }

  #layout() {
    let bottom = 0;
    return [this.#axis, ...this.soundRows, ...this.#rows.filter((row) => !row.hidden)].map((row) => {
      const top = bottom;
      bottom += row.height + ROW_GAP;
      return { row, top };
    });
  }

  #measure() {
    this.width = this.root.clientWidth;
    this.view.width = Math.max(1, this.width - this.labelWidth);
    this.redraw();
  }

  /** @type {Viewport["place"]} */
  #place(ms, share, lengthMs) {
    this.view.place(ms, share, lengthMs);
    this.redraw();
    this.dispatchEvent(new Event("view"));
  }

  /** Scrolls on when the playhead leaves the view, unless the user panned away during play. */
  #follow() {
    const { view, player } = this;
    const outside = player.endMs <= view.start_ms || player.ms > view.end_ms;
    if (outside && !this.#dragging && !(player.playing && this.playhead.hidden)) {
      this.#place(player.ms, player.playing ? 0.05 : 0.5, view.lengthMs);
    }
    this.#placePlayhead();
  }

  #placePlayhead() {
    const [left, right] = [this.view.x(this.player.ms), this.view.x(this.player.endMs)];
    this.playhead.hidden = right <= 0 || left > this.view.width;
    this.playhead.style.translate = `${this.labelWidth + Math.max(0, left)}px`;
    this.playhead.style.width = `${Math.min(right, this.view.width) - Math.max(0, left)}px`;
  }
}

/**
 * @param {Timeline} timeline
 * @returns {import("../lib/commands.js").Commands}
 */
export function timelineCommands(timeline) {
  return {
    zoomIn: { label: "Zoom in", keys: ["+", "="], run: () => timeline.zoom(2), repeats: true },
    zoomOut: { label: "Zoom out", keys: ["-"], run: () => timeline.zoom(0.5), repeats: true },
    zoomAll: { label: "Show the whole timeline", keys: ["z"], run: () => timeline.show(timeline.view.whole) },
  };
}
