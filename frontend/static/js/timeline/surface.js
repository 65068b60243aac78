/**
 * What rows paint on: a canvas on screen, or an SVG document. Pixels count from the row's top left.
 * @typedef {object} Surface
 * @property {import("./colours.js").Theme} theme
 * @property {(x: number, y: number, width: number, height: number, paint: () => void) => void} within
 *   runs `paint` with the origin moved to a box, and clipped to it
 * @property {(x: number, y: number, width: number, height: number, colour: string, alpha?: number) => void} rect
 * @property {(points: number[], colour: string, width?: number) => void} line through x0, y0, x1, y1, …
 * @property {(points: number[], colour: string, alpha?: number) => void} polygon
 * @property {(text: string, x: number, y: number, colour: string, align?: Align) => void} text centred on y
 * @property {(image: HTMLImageElement, from: Rect, to: Rect) => void} image
 * @typedef {"start" | "center" | "end"} Align
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 */

export const FONT = { size: 12, family: "system-ui, sans-serif" };

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `${FONT.size}px ${FONT.family}`;

/**
 * The text, cut short with an ellipsis if it is wider than `pixels`.
 * @param {string} text
 * @param {number} pixels
 */
export function shortened(text, pixels) {
  const letters = [...text];
  while (letters.pop() && ruler.measureText(text).width > pixels) text = `${letters.join("")}…`;
  return text;
}

/**
 * Clears and sizes a canvas, sharp on dense screens.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {import("./colours.js").Theme} theme
 * @returns {Surface}
 */
export function canvasSurface(canvas, width, height, theme) {
  const [pixelsWide, pixelsHigh] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== pixelsWide || canvas.height !== pixelsHigh) {
    [canvas.width, canvas.height, canvas.style.height] = [pixelsWide, pixelsHigh, `${height}px`];
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = `${FONT.size}px ${FONT.family}`;
  pen.textBaseline = "middle";

  /** @type {(colour: string, alpha?: number) => void} */
  const dip = (colour, alpha = 1) => {
    pen.fillStyle = colour;
    pen.globalAlpha = alpha;
  };
  const trace = (/** @type {number[]} */ points) => {
    pen.beginPath();
    for (let index = 0; index < points.length; index += 2) pen.lineTo(points[index], points[index + 1]);
  };

  return {
    theme,
    within(x, y, width, height, paint) {
      pen.save();
      pen.translate(x, y);
      pen.beginPath();
      pen.rect(0, 0, width, height);
      pen.clip();
      paint();
      pen.restore();
    },
    rect(x, y, width, height, colour, alpha) {
      dip(colour, alpha);
      pen.fillRect(x, y, width, height);
    },
    line(points, colour, width = 1) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "bevel", globalAlpha: 1 });
      trace(points);
      pen.stroke();
    },
    polygon(points, colour, alpha) {
      dip(colour, alpha);
      trace(points);
      pen.fill();
    },
    text(text, x, y, colour, align = "start") {
      dip(colour);
      pen.textAlign = align;
      pen.fillText(text, x, y);
    },
    image(image, from, to) {
      pen.globalAlpha = 1;
      pen.drawImage(image, from.x, from.y, from.width, from.height, to.x, to.y, to.width, to.height);
    },
  };
}
