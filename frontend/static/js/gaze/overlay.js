import { element } from "../lib/dom.js";
import { GazeSeconds } from "./seconds.js";

const HEAT_OPACITY = 0.6;
const TRUE_COLOUR = "#00dcff";

/** The heat map, the predicted point and true gaze, over a player's picture. */
export class GazeOverlay {
  /** @type {Record<string, boolean>} */
  layers = { heat: true, point: true, truth: true };
  /** @type {GazeSeconds | null} */
  #seconds = null;
  #heat = context({ willReadFrequently: true });
  #marks = context();

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    this.player = player;
    // The map is tiny, and the browser stretches its canvas smoothly.
    this.#heat.canvas.dataset.part = "gaze-heat";
    this.#marks.canvas.dataset.part = "gaze-marks";
    player.overlay.append(this.#heat.canvas, this.#marks.canvas);
    player.addEventListener("frame", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(player.overlay);
  }

  /** @param {string | undefined} url of the seconds; with none, nothing is drawn */
  load(url) {
    this.#seconds = url ? new GazeSeconds(url, () => this.draw()) : null;
    this.draw();
  }

  draw() {
    const { frame, clip, overlay } = this.player;
    const second = this.#seconds?.at(Math.floor(frame / clip.fps));
    const index = frame % clip.fps;
    this.#heat.reset();
    this.#marks.canvas.width = overlay.clientWidth * devicePixelRatio;
    this.#marks.canvas.height = overlay.clientHeight * devicePixelRatio;
    if (!second?.points[index]) return;
    if (this.layers.heat) this.#drawHeat(second.heat, index, second.points.length);
    if (this.layers.point) this.#drawMark(second.points[index], 13, "#fff", 2.5);
    if (this.layers.truth)
      for (const point of second.true_points[index]) this.#drawMark(point, 2.5, TRUE_COLOUR, 5);
  }

  /**
   * From clear through red to yellow, as in the command's overlay film.
   * @param {HTMLImageElement} strip
   * @param {number} index
   * @param {number} count
   */
  #drawHeat(strip, index, count) {
    const [width, height] = [strip.naturalWidth, strip.naturalHeight / count];
    Object.assign(this.#heat.canvas, { width, height });
    this.#heat.drawImage(strip, 0, -index * height);
    const pixels = this.#heat.getImageData(0, 0, width, height);
    for (let at = 0; at < pixels.data.length; at += 4) {
      const level = pixels.data[at];
      pixels.data.set([255, level, 0, (HEAT_OPACITY * level ** 2) / 255], at);
    }
    this.#heat.putImageData(pixels, 0, 0);
  }

  /**
   * @param {import("./seconds.js").Point} point
   * @param {number} radius
   * @param {string} colour
   * @param {number} thickness
   */
  #drawMark([x, y], radius, colour, thickness) {
    const marks = this.#marks;
    marks.beginPath();
    marks.arc(x * marks.canvas.width, y * marks.canvas.height, radius * devicePixelRatio, 0, 2 * Math.PI);
    Object.assign(marks, { strokeStyle: "#000", lineWidth: (thickness + 2) * devicePixelRatio }).stroke();
    Object.assign(marks, { strokeStyle: colour, lineWidth: thickness * devicePixelRatio }).stroke();
  }
}

/** @param {CanvasRenderingContext2DSettings} [settings] */
function context(settings) {
  return /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d", settings));
}
