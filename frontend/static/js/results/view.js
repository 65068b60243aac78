import { element, part } from "../lib/dom.js";
import { picturesRow } from "../timeline/pictures.js";
import { timelineSvg } from "../timeline/svg.js";
import { Timeline } from "../timeline/timeline.js";
import { readAddress, writeAddress } from "./address.js";
import { Disagreements } from "./disagreements.js";
import { IntervalList } from "./intervals.js";
import { coverPrivate, resultRows } from "./layers.js";
import { RowMenu } from "./menu.js";

const LABEL_PIXELS = 136;
const ADDRESS_PERIOD_MS = 400; // Safari refuses more than 100 changes of address in 30 s

/** A video's results around its player: timeline, disagreements and list, all kept in the address. */
export class ResultsView {
  #pictures;
  #writing = false;

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Player} player
   * @param {string[]} openQuestions
   */
  constructor(root, player, openQuestions) {
    this.player = player;
    this.timeline = new Timeline(part(root, "timeline"), player, { labelWidth: LABEL_PIXELS });
    this.disagreements = new Disagreements(root, this.timeline);
    this.intervals = new IntervalList(part(root, "intervals"), player, openQuestions);
    this.#pictures = { key: "video", ...picturesRow(this.timeline) };

    const { ms, span, compare, hidden } = readAddress(player.clip);
    this.menu = new RowMenu(part(root, "rows", HTMLDetailsElement), hidden);
    this.disagreements.wanted = compare;
    player.seekMs(ms);
    this.timeline.show(span);

    player.addEventListener("frame", () => this.#remember());
    this.timeline.addEventListener("view", () => this.#remember());
    this.disagreements.addEventListener("change", () => this.#remember());
    this.menu.addEventListener("change", () => {
      this.timeline.redraw();
      this.#remember();
    });
  }

  /** @param {import("./data.js").Results} results */
  load(results) {
    const { timeline, disagreements } = this;
    disagreements.load(results);
    this.intervals.load(results);

    const errors = disagreements.row();
    const rows = [{ ...this.#pictures }, ...resultRows(results, this.player.clip, errors)];
    const shown = rows.filter((row) => row !== errors || disagreements.subject);
    timeline.overlays = [
      (...area) => errors.hidden || disagreements.shade(...area),
      coverPrivate(shown, results.private),
    ];
    timeline.rows = shown;
    this.menu.offer(shown);
  }

  /** @param {string} name */
  saveSvg(name) {
    // A page may show pictures from a bucket at another address, but not copy them.
    const [sheet = ""] = this.player.clip.thumbnails?.sheets ?? [];
    const [pictures = { hidden: true }] = this.timeline.rows;
    const { hidden } = pictures;
    pictures.hidden ||= new URL(sheet, location.href).origin !== location.origin;
    const file = new Blob([timelineSvg(this.timeline)], { type: "image/svg+xml" });
    pictures.hidden = hidden;
    element("a", { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
  }

  #remember() {
    if (this.#writing) return;
    this.#writing = true;
    setTimeout(() => {
      this.#writing = false;
      const { player, timeline, disagreements } = this;
      const view = {
        ms: player.ms,
        span: timeline.view,
        compare: disagreements.wanted,
        hidden: this.menu.hidden,
      };
      writeAddress(view, player.clip);
    }, ADDRESS_PERIOD_MS);
  }
}
