/** The player's mute button and volume. This is loaded only for a clip that has sound. */

import { part } from "../lib/dom.js";

const STORED = "linger-volume";

/** @param {import("./player.js").Player} player */
export function connectVolume({ root, video }) {
  const [button, slider] = [part(root, "mute"), part(root, "volume", HTMLInputElement)];
  const show = () => {
    button.ariaPressed = String(video.muted);
    slider.valueAsNumber = video.muted ? 0 : video.volume;
  };
  slider.addEventListener("input", () => {
    // At zero the volume is kept, so that there is something to hear after unmuting.
    video.muted = !slider.valueAsNumber;
    video.volume = slider.valueAsNumber || video.volume;
  });
  video.addEventListener("volumechange", () => {
    show();
    remembering(() => localStorage.setItem(STORED, JSON.stringify([video.volume, video.muted])));
  });
  [video.muted, video.preservesPitch] = [false, true];
  remembering(() => ([video.volume, video.muted] = JSON.parse(localStorage.getItem(STORED) ?? "[1, false]")));
  show();
}

/**
 * In another site's frame, a browser may refuse all storage.
 * @param {() => void} use
 */
function remembering(use) {
  try {
    use();
  } catch {
    // The volume then lasts as long as the page.
  }
}
