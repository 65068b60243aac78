import { part } from "../lib/dom.js";
import { clamp } from "../lib/time.js";
import { picturesRow } from "../timeline/pictures.js";
import { intervalRow } from "../timeline/rows.js";
import { ROW_GAP } from "../timeline/timeline.js";
import { laneRow, STRIP_PIXELS } from "./row.js";

/**
 * Spans to compare the marks with, such as the consensus. With one state they are a row of their own;
 * otherwise a strip under each lane, in the labels' colours.
 * @typedef {object} Companion
 * @property {string} name
 * @property {readonly import("./scheme.js").Labelled[]} spans sorted
 * @property {readonly import("./scheme.js").Labelled[]} [unseen]
 * @property {string} colour
 * @property {boolean} [ownColour] whether the strips have that colour too
 * @property {number} [height] of its own row
 *
 * @typedef {import("../timeline/rows.js").Row} Row
 */

const SINGLE_PIXELS = 40;
const [LEAST_PIXELS, LEAST_TOUCH_PIXELS, MOST_PIXELS] = [16, 26, 32];
/** The lanes' share of the editor's height or, in one column, the window's. Further lanes scroll. */
const [SHARE, TOUCH_SHARE, ONE_COLUMN_SHARE] = [0.43, 0.28, 0.24];
/** Lanes grow beyond their least height only within this share, which leaves the rest to the video. */
const ROOMY_SHARE = 0.27;
const touch = matchMedia("(pointer: coarse)");

/** Fills the editor's timeline: a filmstrip, as many lanes as fit, and the page's own rows. */
export class Lanes {
  /** The model's chosen mark, looked up once for all rows. @type {import("./marks.js").Mark | undefined} */
  chosen;
  /** @type {Companion[]} */
  #companions = [];
  /** @type {Row[]} */
  #lanes = [];
  #shown = 1;
  #editor;
  #options;
  #filmstrip;
  #scroller;

  /**
   * @param {import("./editor.js").Editor} editor
   * @param {{rows: Row[], label?: string}} options `label` names the row of a single state
   */
  constructor(editor, options) {
    this.#editor = editor;
    this.#options = options;
    this.#filmstrip = { ...picturesRow(editor.timeline), height: 36 };
    this.#scroller = part(editor.root, "lanes");
    this.#scroller.addEventListener("scroll", () => this.#fill());
    addEventListener("resize", () => this.build());
    editor.player.addEventListener("film", () => this.build()); // the row of sound may come or go
  }

  /** @param {Companion[]} companions */
  set companions(companions) {
    this.#companions = companions;
    this.build();
  }

  build() {
    const { model, timeline, root } = this.#editor;
    const { lanes, single } = model.scheme;
    const strips = single ? [] : this.#companions;
    const oneColumn = getComputedStyle(root).display === "flex";
    const otherRows = [...timeline.soundRows, ...this.#options.rows];
    const otherPixels = otherRows.reduce((sum, row) => sum + row.height + ROW_GAP, 0);
    const room = oneColumn
      ? ONE_COLUMN_SHARE * innerHeight
      : touch.matches
        ? TOUCH_SHARE * root.clientHeight
        : SHARE * root.clientHeight - otherPixels;
    const roomy = oneColumn ? room : ROOMY_SHARE * root.clientHeight;
    const extra = strips.length * STRIP_PIXELS;
    const least = touch.matches ? LEAST_TOUCH_PIXELS : LEAST_PIXELS;
    const fitting = clamp(Math.floor(roomy / lanes.length) - ROW_GAP - extra, least, MOST_PIXELS) + extra;
    const height = single ? SINGLE_PIXELS : fitting;
    this.#shown = clamp(Math.floor(room / (height + ROW_GAP)), 1, lanes.length);
    this.#lanes = lanes.map((lane) =>
      laneRow(this.#editor, lane, { label: (single && this.#options.label) || lane.name, height, strips }),
    );
    timeline.labelWidth = single || innerWidth < 600 ? 80 : 120;
    this.#fill();

    // The canvas sticks to the top of the scroller, and the spacer under it gives the scrollbar its range.
    const beyond = lanes.length - this.#shown;
    part(root, "spacer").style.height = `${beyond * this.#stepPixels}px`;
    this.#scroller.style.height = `${timeline.height}px`;
    this.#scroller.classList.toggle("scrolls", beyond > 0);
    this.#scroller.tabIndex = beyond > 0 ? 0 : -1;
  }

  render() {
    const { chosen } = this.#editor.model;
    if (chosen && chosen.id !== this.chosen?.id) this.reveal(chosen.label);
    this.chosen = chosen;
    this.#editor.timeline.redraw();
  }

  /**
   * Scrolls to a label's lane.
   * @param {string} key
   */
  reveal(key) {
    const { scheme } = this.#editor.model;
    if (this.#shown === scheme.lanes.length) return;
    const index = scheme.lanes.indexOf(scheme.laneOf(key));
    this.#scroller.scrollTop = clamp(this.#first, index - this.#shown + 1, index) * this.#stepPixels;
    this.#fill();
  }

  get #stepPixels() {
    return this.#lanes[0].height + ROW_GAP;
  }

  get #first() {
    return clamp(
      Math.round(this.#scroller.scrollTop / this.#stepPixels),
      0,
      this.#lanes.length - this.#shown,
    );
  }

  #fill() {
    const { model, timeline, root } = this.#editor;
    const { single } = model.scheme;
    const [first, count] = [this.#first, this.#lanes.length];
    const lanes = this.#lanes.slice(first, first + this.#shown);
    const beside = this.#companions.map((companion) => intervalRow({ ...companion, label: companion.name }));
    timeline.rows = [
      ...(single ? [...lanes, ...beside] : [this.#filmstrip, ...lanes]),
      ...this.#options.rows,
    ];

    const names = single ? [] : this.#companions.map(({ name }) => name);
    part(root, "legend").textContent = [
      count > this.#shown
        ? `Lanes ${first + 1} to ${first + this.#shown} of ${count}. Scroll for the others.`
        : "",
      names.length ? `The thin strips under each lane, from the top, show: ${names.join(", ")}.` : "",
    ]
      .join(" ")
      .trim();
  }
}
