/** The boxes over the picture, and dragging there. */

import { element } from "../lib/dom.js";
import { boxBetween, dragged } from "./drawing.js";

/** @typedef {import("./drawing.js").Box} Box */

const CLICK_PX = 4;

/**
 * @param {HTMLElement} overlay
 * @param {{box: Box, classes: string}[]} boxes
 */
export function drawBoxes(overlay, boxes) {
  const nodes = boxes.map(({ box: [left, top, right, bottom], classes }) => {
    const node = element("div", { className: `face-box ${classes}` }, element("span"));
    node.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    return node;
  });
  overlay.replaceChildren(...nodes);
}

/**
 * A drag draws a box, unless it begins on the one that is being drawn, which it then moves or sizes.
 * @param {HTMLElement} overlay
 * @param {{drawn: () => Box | undefined, onDrag: (box: Box) => void, onClick: (point: number[]) => void}} page
 */
export function connectDragging(overlay, { drawn, onDrag, onClick }) {
  /** @param {PointerEvent} event */
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = overlay.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  overlay.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    const target = /** @type {Element} */ (down.target);
    const [[x, y], held] = [pointOf(down), target.closest(".is-drawing") && drawn()];
    let hasMoved = false;
    overlay.setPointerCapture(down.pointerId);
    overlay.onpointermove = (move) => {
      hasMoved ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > CLICK_PX;
      if (!hasMoved) return;
      const [toX, toY] = pointOf(move);
      onDrag(held ? dragged(held, [toX - x, toY - y], target.matches("span")) : boxBetween([x, y, toX, toY]));
    };
    overlay.onpointerup = overlay.onpointercancel = ({ type }) => {
      overlay.onpointermove = overlay.onpointerup = overlay.onpointercancel = null;
      if (!hasMoved && type === "pointerup") onClick([x, y]);
    };
  });
}
