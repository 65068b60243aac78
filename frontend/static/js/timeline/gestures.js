/** Mouse, pen and touch on the timeline: click, drag, pinch, wheel and hover. */

/** @typedef {import("./timeline.js").Timeline} Timeline */

const DRAG_PIXELS = 4;
const REACH_PIXELS = { mouse: 7, touch: 18 };

/**
 * @param {Timeline} timeline
 * @param {HTMLCanvasElement} canvas
 */
export function connectGestures(timeline, canvas) {
  /** Each pointer that is down, and its x. @type {Map<number, number>} */
  const pointers = new Map();
  /** @type {{x: number, moved: boolean, drag?: import("./rows.js").Drag} | null} */
  let press = null;

  /** @param {MouseEvent} event */
  function locate(event) {
    const box = canvas.getBoundingClientRect();
    const x = event.clientX - box.left - timeline.labelWidth;
    return { x, ms: timeline.view.ms(x), row: timeline.rowAt(event.clientY - box.top) };
  }

  /** @param {PointerEvent} event */
  const reachMs = (event) =>
    REACH_PIXELS[event.pointerType === "touch" ? "touch" : "mouse"] * timeline.view.msPerPixel;

  /** @param {PointerEvent} event */
  function grab(event) {
    const { ms, row } = locate(event);
    return row?.grab?.(ms, reachMs(event));
  }

  /** @param {PointerEvent} event */
  function hover(event) {
    const { x, ms, row } = locate(event);
    canvas.style.cursor = grab(event) ? "ew-resize" : "";
    timeline.showTip(x < 0 ? row?.label : row?.describe?.(ms, timeline.view), event);
  }

  /** @type {(from: number, to: number, fixed: number) => void} */
  function pinch(from, to, fixed) {
    const factor = Math.max(1, Math.abs(to - fixed)) / Math.max(1, Math.abs(from - fixed));
    timeline.zoom(factor, timeline.view.ms(fixed));
  }

  canvas.addEventListener("pointerdown", (event) => {
    const { x } = locate(event);
    if (event.button || x < -DRAG_PIXELS) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, x);
    press = pointers.size > 1 ? { x, moved: true } : { x, moved: false, drag: grab(event) };
  });

  canvas.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!press || before === undefined) return hover(event);
    const { x, ms } = locate(event);
    press.moved ||= Math.abs(x - press.x) >= DRAG_PIXELS;
    if (!press.moved) return;
    timeline.showTip(undefined, event);
    pointers.set(event.pointerId, x);
    const other = [...pointers].find(([id]) => id !== event.pointerId);
    if (other) pinch(before, x, other[1]);
    else if (press.drag) timeline.drag(press.drag, ms);
    else timeline.pan(before - x);
  });

  /** @param {PointerEvent} event */
  function release(event) {
    if (!press || !pointers.delete(event.pointerId)) return;
    const { ms, row } = locate(event);
    if (!press.moved && event.type === "pointerup") {
      timeline.seek(ms);
      row?.click?.(ms, reachMs(event));
      hover(event);
    }
    if (!pointers.size) press = null;
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("mouseleave", (event) => timeline.showTip(undefined, event));

  // A plain wheel is left to scroll the page. A trackpad's pinch arrives as Ctrl and wheel.
  canvas.addEventListener("wheel", (event) => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) {
      timeline.zoom(Math.exp(-Math.sign(deltaY) * Math.min(0.4, Math.abs(deltaY) / 100)), locate(event).ms);
    } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) timeline.pan(deltaX || deltaY);
    else return;
    event.preventDefault();
  });
}
