import { element, part } from "../lib/dom.js";
import { picturesRow } from "../timeline/pictures.js";
import { timelineSvg } from "../timeline/svg.js";
import { ROW_GAP, Timeline } from "../timeline/timeline.js";
import { readAddress, writeAddress } from "./address.js";
import { Disagreements } from "./disagreements.js";
import { IntervalList } from "./intervals.js";
import { LabelChoice } from "./labels.js";
import { captionRows } from "./lanes.js";
import { coverPrivate, resultRows } from "./layers.js";
import { RowMenu } from "./menu.js";

const LABEL_PIXELS = innerWidth < 600 ? 92 : 136;
const ADDRESS_PERIOD_MS = 400; // Safari refuses more than 100 changes of address in 30 s

/** A video's results around its player: timeline, disagreements and list, all kept in the address. */
export class ResultsView {
  #pictures;
  #writing = false;
  /** @type {import("./data.js").Results | undefined} */
  #results;

  /**
   * @param {HTMLElement} root
   * @param {import("../player/player.js").Player} player
   */
  constructor(root, player) {
    this.root = root;
    this.player = player;
    this.timeline = new Timeline(part(root, "timeline"), player, { labelWidth: LABEL_PIXELS });
    this.disagreements = new Disagreements(root, this.timeline);
    this.intervals = new IntervalList(part(root, "intervals"), player);
    this.#pictures = { key: "video", ...picturesRow(this.timeline) };

    const { ms, span, label, compare, hidden } = readAddress(player.clip);
    this.labels = new LabelChoice(root, label);
    this.menu = new RowMenu(part(root, "rows", HTMLDetailsElement), hidden);
    this.disagreements.wanted = compare;
    player.seekMs(ms);
    this.timeline.show(span);

    player.addEventListener("frame", () => this.#remember());
    this.timeline.addEventListener("view", () => this.#remember());
    this.disagreements.addEventListener("change", () => this.#show());
    this.timeline.canvas.addEventListener("dblclick", (event) => this.#openAt(event));
    this.menu.addEventListener("change", () => {
      this.timeline.redraw();
      this.#remember();
    });
  }

  /** What to ask the API for. A link's model is shown even when newer ones have taken its place. */
  get query() {
    const model = this.disagreements.wanted.match(/^model-(\d+)$/)?.[1] ?? "";
    return new URLSearchParams({ label: this.labels.key, model });
  }

  /** @param {import("./data.js").Results} results */
  load(results) {
    this.#results = results;
    this.disagreements.load(results);
    this.#show();
  }

  /** The key of the model that is compared, or else of the first. */
  get #model() {
    const keys = this.#results?.models.map(({ key }) => key) ?? [];
    return keys.find((key) => key === this.disagreements.subject?.key) ?? keys.at(0);
  }

  /** The warnings of the models that have rows. */
  get #warnings() {
    const { models = [], label } = this.#results ?? {};
    const shown = models.filter(({ key }) => label || key === this.#model);
    return shown.flatMap(({ name, warnings }) => (warnings.length ? `${name}: ${warnings.join(" ")}` : []));
  }

  #show() {
    const { timeline, disagreements } = this;
    const results = this.#results;
    if (!results) return;
    this.intervals.load(results, this.#model);
    this.labels.show(results, this.#model);

    const errors = results.label && disagreements.subject ? [disagreements.row()] : [];
    const rows = [{ ...this.#pictures }, ...resultRows(results, this.player.clip, errors, this.#model)];
    timeline.overlays = [
      (...area) => errors.forEach(({ hidden }) => hidden || disagreements.shade(...area)),
      coverPrivate(rows, results.private),
    ];
    timeline.rows = rows;
    this.menu.offer(rows);

    const notices = this.#warnings.map((text) => element("p", { className: "notice warning" }, text));
    part(this.root, "warnings").replaceChildren(...notices);
    part(this.root, "model-gone").hidden =
      !this.query.get("model") || results.models.some(({ key }) => key === disagreements.wanted);
    this.#remember();
  }

  /** @param {MouseEvent} event */
  #openAt({ offsetX, offsetY }) {
    const { view, labelWidth } = this.timeline;
    const row = /** @type {import("./layers.js").KeyedRow | undefined} */ (this.timeline.rowAt(offsetY));
    const key = row?.labelAt?.(view.ms(offsetX - labelWidth), view);
    if (key && !this.#results?.label) this.labels.open(key);
  }

  /** @param {string} name */
  saveSvg(name) {
    // A page may display pictures from a bucket on another origin, but may not read their pixels.
    const [sheet = ""] = this.player.clip.thumbnails?.sheets ?? [];
    const [pictures = { hidden: true }] = this.timeline.rows;
    const { hidden } = pictures;
    pictures.hidden ||= new URL(sheet, location.href).origin !== location.origin;
    const { rows, overlays, view } = this.timeline;
    const { labels = [], label } = this.#results ?? {};
    const captions = captionRows(label ? [] : labels, this.#warnings, view.width);
    const captionPixels = captions.reduce((sum, { height }) => sum + height + ROW_GAP, 0);
    this.timeline.rows = [...rows, ...captions];
    this.timeline.overlays = overlays.map(
      (paint) => (surface, view, height) => paint(surface, view, height - captionPixels),
    );
    const file = new Blob([timelineSvg(this.timeline)], { type: "image/svg+xml" });
    Object.assign(this.timeline, { rows, overlays });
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
        label: this.labels.key,
        // The model is named even if nobody picked it, or the link would follow the study's choice.
        compare: disagreements.wanted || (this.#model ?? ""),
        hidden: this.menu.hidden,
      };
      writeAddress(view, player.clip);
    }, ADDRESS_PERIOD_MS);
  }
}
