import { element } from "../lib/dom.js";

/** Cuts small pictures out of a clip, one after another, with a video element that nobody sees. */
export class Crops {
  #video = element("video", { muted: true, preload: "auto" });
  #queue = Promise.resolve();

  /** @param {import("../player/player.js").Clip} clip */
  constructor(clip) {
    this.clip = clip;
  }

  /**
   * @param {HTMLCanvasElement} canvas is skipped if it has left the page before its turn
   * @param {import("./drawing.js").Keyframe} view
   */
  draw(canvas, view) {
    this.#queue = this.#queue.then(() => (canvas.isConnected ? this.#draw(canvas, view) : undefined));
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./drawing.js").Keyframe} view
   */
  async #draw(canvas, { time_ms, box: [left, top, right, bottom] }) {
    const video = this.#video;
    if (!video.readyState || video.error) await this.#after("loadeddata", () => (video.src = this.clip.url));
    if (video.error) return;
    await this.#after("seeked", () => (video.currentTime = time_ms / 1000 + 0.5 / this.clip.fps));
    const { videoWidth: width, videoHeight: height } = video;
    const side = 1.2 * Math.max((right - left) * width, (bottom - top) * height);
    const [x, y] = [((left + right) * width - side) / 2, ((top + bottom) * height - side) / 2];
    canvas.getContext("2d")?.drawImage(video, x, y, side, side, 0, 0, canvas.width, canvas.height);
  }

  /**
   * @param {"loadeddata" | "seeked"} event
   * @param {() => void} cause
   */
  #after(event, cause) {
    return new Promise((resolve) => {
      this.#video[`on${event}`] = this.#video.onerror = resolve;
      cause();
    });
  }
}
