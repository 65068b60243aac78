import { isPassing } from "../lib/api.js";
import { part } from "../lib/dom.js";
import { clamp, frameToMs, msToFrame } from "../lib/time.js";
import { connectControls } from "./controls.js";

/**
 * A stretch of a video, held in one file that begins at `start_ms`.
 * @typedef {object} Clip
 * @property {string} url
 * @property {string} [film] changes when the pictures do
 * @property {Span[]} [private] the time that is blacked out
 * @property {number} fps
 * @property {number} start_ms
 * @property {number} end_ms
 * @property {import("./thumbnails.js").Thumbnails | null} [thumbnails]
 * @property {{url: string, every_ms: number} | null} [waveform] if it has sound
 * @typedef {import("../lib/time.js").Span} Span
 */

const RETRY_MS = 2000;
/** How long pictures that have become private can stay on screen. */
const RECHECK_MS = 5000;
/** How far the picture may run ahead of the element's clock, at normal speed. */
const LEAD_S = 0.1;

/**
 * A frame-exact player. Frames and times count from the start of the whole video, not of the clip.
 *
 * Events: `load` (another clip), `frame` (`frame` changed), `state` (playing, speed or loop changed),
 * `film` (the pictures were withdrawn or replaced), and `played`, whose `detail` is the span that has just played on screen.
 */
export class Player extends EventTarget {
  /** The frame on screen or, during a seek, the one that is about to be. */
  frame = 0;
  playing = false;
  /** @type {Span | null} */
  loop = null;

  #renew;
  #renewing = false;
  #withdrawn = false;
  #renewedAt = -Infinity;
  /** The frame that the video element was last sent to, or has played to. */
  #sought = -1;

  /**
   * @param {HTMLElement} root the markup of components/player.html
   * @param {Clip} clip
   * @param {() => Promise<Clip | null>} [renew] fetches the same clip with fresh URLs, while it may be shown
   */
  constructor(root, clip, renew) {
    super();
    this.root = root;
    this.clip = clip;
    this.#renew = renew;
    this.video = part(root, "video", HTMLVideoElement);
    /** Covers the picture exactly: append anything that is drawn over it. */
    this.overlay = part(root, "overlay");

    this.video.addEventListener("loadedmetadata", () => this.#opened());
    this.video.addEventListener("seeked", () => this.#arrived());
    this.video.addEventListener("ended", () => this.#ended());
    this.video.addEventListener("error", () => this.#recover());
    // The browser pauses by itself for media keys and hidden tabs. It also does so at the film's end, which
    // a loop may have left again by the time that the event arrives.
    this.video.addEventListener("pause", () => {
      const { paused, ended, seeking, error } = this.video;
      if (paused && !ended && !(seeking && this.loop) && !error && !this.#renewing) this.pause();
    });
    const recheck = () => document.hidden || this.refresh();
    document.addEventListener("visibilitychange", recheck);
    setInterval(recheck, RECHECK_MS);
    this.#followFrames();
    connectControls(this);
    this.load(clip);
  }

  get firstFrame() {
    return msToFrame(this.clip.start_ms, this.clip.fps);
  }

  get lastFrame() {
    return msToFrame(this.clip.end_ms, this.clip.fps) - 1;
  }

  /** When the current frame begins. */
  get ms() {
    return frameToMs(this.frame, this.clip.fps);
  }

  /** When the current frame ends. */
  get endMs() {
    return Math.min(this.clip.end_ms, frameToMs(this.frame + 1, this.clip.fps));
  }

  get speed() {
    return this.video.defaultPlaybackRate;
  }

  set speed(speed) {
    this.video.defaultPlaybackRate = this.video.playbackRate = speed;
    this.#emit("state");
  }

  /** @param {Clip} clip */
  load(clip) {
    this.clip = clip;
    this.playing = false;
    this.loop = null;
    this.frame = this.firstFrame;
    this.#open(clip);
    for (const name of ["load", "frame", "state"]) this.#emit(name);
  }

  play() {
    if (this.#withdrawn) return;
    if (this.frame >= this.lastFrame) this.seek(this.firstFrame);
    this.playing = true;
    this.#resume();
    this.#emit("state");
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    this.video.pause();
    // The element stops a little past the frame that it last reported, so it is sent back there.
    this.#sought = -1;
    this.#catchUp();
    this.#emit("state");
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} frame */
  seek(frame) {
    this.frame = clamp(frame, this.firstFrame, this.lastFrame);
    if (this.loop && (this.ms < this.loop.start_ms || this.ms >= this.loop.end_ms)) this.setLoop(null);
    this.#catchUp();
    this.#emit("frame");
  }

  /** @param {number} ms */
  seekMs(ms) {
    this.seek(msToFrame(ms, this.clip.fps));
  }

  /**
   * Pauses on a frame.
   * @param {number} frame
   */
  show(frame) {
    this.pause();
    this.seek(frame);
  }

  /**
   * Plays a span over and over, until it is left by a seek or replaced by null.
   * @param {Span | null} span
   */
  setLoop(span) {
    this.loop = null;
    if (span) {
      this.seekMs(span.start_ms);
      this.loop = { start_ms: this.ms, end_ms: span.end_ms };
      this.play();
    }
    this.#emit("state");
  }

  /** Replaces the clip's URLs with fresh ones, and says whether that worked. */
  async refresh() {
    const { clip } = this;
    const fresh = await this.#renew?.().catch((error) => (isPassing(error) ? undefined : null));
    if (fresh === undefined || this.clip !== clip) return false;
    const changed = fresh ? this.#withdrawn || fresh.film !== clip.film : !this.#withdrawn;
    Object.assign(clip, fresh ?? { thumbnails: null });
    if (changed) {
      this.pause();
      this.#open(fresh);
      this.#emit("film");
    }
    return Boolean(fresh);
  }

  /**
   * Drops every picture that is on screen or in the element's memory.
   * @param {Clip | null} clip
   */
  #open(clip) {
    this.#withdrawn = !clip;
    for (const name of ["still", "preview", "trouble"]) part(this.root, name).hidden = true;
    part(this.root, "withdrawn").hidden = Boolean(clip);
    if (clip) this.video.src = clip.url;
    else this.video.removeAttribute("src");
    this.video.load();
  }

  /** One seek runs at a time, or a fast drag would abort each before it showed anything. */
  #catchUp() {
    if (!this.video.readyState || this.video.seeking || this.#sought === this.frame) return;
    this.#sought = this.frame;
    // Seek to the middle of the frame, as its very start can round to the frame before.
    this.video.currentTime = (this.frame - this.firstFrame + 0.5) / this.clip.fps;
  }

  #resume() {
    // A pause or a new source interrupts play(); real failures come as `error` events.
    if (this.playing) this.video.play().catch(() => {});
  }

  #opened() {
    this.root.style.setProperty("--aspect", String(this.video.videoWidth / this.video.videoHeight));
    this.#renewing = false;
    this.#sought = -1;
    this.#catchUp();
    this.#resume();
  }

  #arrived() {
    part(this.root, "still").hidden = part(this.root, "trouble").hidden = true;
    this.#catchUp();
  }

  #followFrames() {
    this.video.requestVideoFrameCallback((_now, { mediaTime }) => {
      this.#followFrames();
      if (!this.playing || this.video.seeking || this.#sought !== this.frame) return;
      // A busy Firefox at times reports the last frame that it has queued, and then goes back.
      const latest = this.#frameAt(this.video.currentTime + LEAD_S * this.speed);
      this.#advance(Math.min(latest, Math.max(this.frame, this.#frameAt(mediaTime))));
    });
  }

  /** @param {number} seconds from the start of the clip */
  #frameAt(seconds) {
    return this.firstFrame + Math.round(seconds * this.clip.fps);
  }

  /** @param {number} frame */
  #advance(frame) {
    const start_ms = this.ms;
    this.frame = this.#sought = Math.min(frame, this.lastFrame);
    if (start_ms < this.endMs) this.#emit("played", { start_ms, end_ms: this.endMs });
    if (this.loop && this.endMs >= this.loop.end_ms) this.seekMs(this.loop.start_ms);
    else this.#emit("frame");
  }

  #ended() {
    if (!this.playing) return;
    if (this.#sought === this.frame) this.#advance(this.lastFrame);
    if (this.frame < this.lastFrame) this.#resume();
    else this.pause();
  }

  /** Recovers from an error, usually an expired URL. The last picture stays up meanwhile. */
  async #recover() {
    this.#renewing = true;
    this.#holdPicture();
    if (performance.now() - this.#renewedAt < 2 * RETRY_MS) {
      part(this.root, "trouble").hidden = false;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    await this.refresh();
    this.#renewedAt = performance.now();
    if (!this.#withdrawn) this.video.src = this.clip.url;
  }

  #holdPicture() {
    const still = part(this.root, "still", HTMLCanvasElement);
    if (!still.hidden || !this.video.videoWidth) return;
    [still.width, still.height, still.hidden] = [this.video.videoWidth, this.video.videoHeight, false];
    still.getContext("2d")?.drawImage(this.video, 0, 0);
  }

  /**
   * @param {string} name
   * @param {Span} [detail]
   */
  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
