/** The player's slider, readouts, buttons and keys. */

import { part } from "../lib/dom.js";
import { clamp, clock, frameToMs } from "../lib/time.js";
import { tileAt } from "./thumbnails.js";

/** @typedef {import("./player.js").Player} Player */

const SPEEDS = [0.25, 0.5, 1, 1.5, 2, 3, 4];
const JUMP_S = 5;

/** @param {Player} player */
export function connectControls(player) {
  const { root } = player;
  const slider = part(root, "slider", HTMLInputElement);
  const [time, frame] = [part(root, "time"), part(root, "frame")];

  player.addEventListener("load", () => {
    [slider.min, slider.max] = [String(player.firstFrame), String(player.lastFrame)];
  });
  player.addEventListener("frame", () => {
    slider.valueAsNumber = player.frame;
    slider.ariaValueText = time.textContent = clock(player.ms, 2);
    frame.textContent = String(player.frame);
  });
  player.addEventListener("state", () => {
    part(root, "play").textContent = player.playing ? "Pause" : "Play";
    part(root, "speed").textContent = `${player.speed}×`;
  });
  slider.addEventListener("input", () => player.seek(slider.valueAsNumber));
  player.video.addEventListener("click", () => player.toggle());
  connectPreview(player, slider);

  /** @type {Promise<void> | undefined} */
  let volume;
  const showSound = () => {
    part(root, "sound").hidden = !player.clip.waveform;
    if (player.clip.waveform) volume ??= import("./volume.js").then((module) => module.connectVolume(player));
  };
  for (const name of ["load", "film"]) player.addEventListener(name, showSound);
}

/**
 * @param {Player} player
 * @param {HTMLInputElement} slider
 */
function connectPreview(player, slider) {
  const [preview, tileBox] = [part(player.root, "preview"), part(player.root, "tile")];
  const sheet = part(player.root, "sheet", HTMLImageElement);
  sheet.addEventListener("error", () => player.refresh());

  slider.addEventListener("pointerleave", () => (preview.hidden = true));
  slider.addEventListener("pointermove", (event) => {
    const share = clamp(event.offsetX / slider.clientWidth, 0, 1);
    const frame = player.firstFrame + Math.round(share * (player.lastFrame - player.firstFrame));
    const ms = frameToMs(frame, player.clip.fps);
    const tile = tileAt(player.clip, ms);
    [preview.hidden, tileBox.hidden] = [false, !tile];
    part(preview, "preview-time").textContent = clock(ms);
    if (tile) {
      if (sheet.getAttribute("src") !== tile.url) sheet.src = tile.url;
      Object.assign(tileBox.style, { width: `${tile.width}px`, height: `${tile.height}px` });
      sheet.style.translate = `${-tile.x}px ${-tile.y}px`;
    }
    const room = slider.clientWidth - preview.offsetWidth;
    preview.style.left = `${clamp(event.offsetX - preview.offsetWidth / 2, 0, room)}px`;
  });
}

/**
 * @param {Player} player
 * @returns {import("../lib/commands.js").Commands}
 */
export function playerCommands(player) {
  /** @type {(label: string, keys: string[], run: () => void) => import("../lib/commands.js").Command} */
  const held = (label, keys, run) => ({ label, keys, run, repeats: true });
  const step = (/** @type {number} */ frames) => () => player.show(player.frame + frames);
  const jump = (/** @type {number} */ seconds) => () => player.seek(player.frame + seconds * player.clip.fps);
  const shift = (/** @type {number} */ by) => () => {
    player.speed = SPEEDS[SPEEDS.indexOf(player.speed) + by] ?? player.speed;
  };
  return {
    play: { label: "Play or pause", keys: ["Space", "t"], run: () => player.toggle() },
    rewind: { label: "Rewind to the beginning", keys: ["r"], run: () => player.seek(player.firstFrame) },
    stepForward: held("One frame forward", ["ArrowRight", "v"], step(1)),
    stepBack: held("One frame back", ["ArrowLeft", "c"], step(-1)),
    secondForward: held("1 second forward", ["Shift+ArrowRight"], jump(1)),
    secondBack: held("1 second back", ["Shift+ArrowLeft"], jump(-1)),
    jumpForward: held(`${JUMP_S} seconds forward`, ["d"], jump(JUMP_S)),
    jumpBack: held(`${JUMP_S} seconds back`, ["f"], jump(-JUMP_S)),
    slower: { label: "Slower", keys: [",", "<"], run: shift(-1) },
    faster: { label: "Faster", keys: [".", ">"], run: shift(1) },
    mute: {
      label: "Mute or unmute",
      keys: ["Ctrl+m"],
      run: () => player.clip.waveform && (player.video.muted = !player.video.muted),
      unlisted: !player.clip.waveform,
    },
  };
}

/**
 * A click on anything with `data-start-ms` under `root` shows that moment.
 * @param {HTMLElement} root
 * @param {import("./player.js").Player} player
 */
export function seekOnClick(root, player) {
  root.addEventListener("click", ({ target }) => {
    const moment = /** @type {Element} */ (target).closest("[data-start-ms]");
    if (!moment) return;
    player.seekMs(Number(moment.getAttribute("data-start-ms")));
    player.root.scrollIntoView({ block: "nearest" });
  });
}
