import { part } from "../lib/dom.js";
import { seekOnClick } from "../player/controls.js";
import { GazeOverlay } from "./overlay.js";

/**
 * Connects the controls of gaze/panel.html, and draws the gaze over the player.
 * @param {import("../player/player.js").Player} player
 */
export function connectGaze(player) {
  const panel = part(document, "gaze");
  const overlay = new GazeOverlay(player);

  function followRun() {
    const run = /** @type {HTMLElement | null} */ (panel.querySelector("[data-run]"));
    part(panel, "gaze-layers").hidden = !run;
    part(panel, "gaze-truth-layer").hidden = !run?.hasAttribute("data-scored");
    overlay.load(run?.dataset.secondsUrl);
  }
  followRun();
  panel.querySelector("#gaze-results")?.addEventListener("refreshed", followRun);

  panel.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.dataset.layer)) return;
    overlay.layers[target.dataset.layer] = target.checked;
    overlay.draw();
  });

  seekOnClick(panel, player);
}
