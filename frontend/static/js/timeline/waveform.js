/** Paints how loud a clip is. This is loaded only for a clip that has sound. */

import { COLOURS } from "./colours.js";

const RETRY_MS = 5000;

/**
 * @param {import("./timeline.js").Timeline} timeline
 * @returns {import("./rows.js").Row["paint"]}
 */
export function waveformPainter(timeline) {
  const { player } = timeline;
  /** The peaks, from 0 to 255, and the film that they are of. @type {{film?: string, peaks?: Uint8Array}} */
  let loaded = {};

  /** @param {string} url */
  async function load(url) {
    const loading = (loaded = /** @type {typeof loaded} */ ({ film: player.clip.film }));
    const bytes = await fetch(url)
      .then((response) => (response.ok ? response.arrayBuffer() : undefined))
      .catch(() => {});
    if (bytes) loading.peaks = new Uint8Array(bytes);
    else {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      loading.film = undefined;
    }
    timeline.redraw();
  }

  return (surface, view, height) => {
    surface.rect(0, 0, view.width, height, surface.theme.lane);
    const { waveform, film, start_ms } = player.clip;
    if (waveform && loaded.film !== film) load(waveform.url);
    const { peaks } = loaded;
    if (!waveform || !peaks) return;
    const index = (/** @type {number} */ x) => Math.floor((view.ms(x) - start_ms) / waveform.every_ms);
    const [upper, lower] = /** @type {number[][][]} */ ([[], []]);
    for (let x = 0; x <= view.width; x++) {
      let peak = peaks[index(x)] ?? 0;
      for (let at = index(x), end = index(x + 1); at < end; at++) peak = Math.max(peak, peaks[at] ?? 0);
      const reach = Math.round((5 * peak * height) / 255) / 10;
      upper.push([x, height / 2 - reach]);
      lower.push([x, height / 2 + reach]);
    }
    surface.polygon([...upper, ...lower.reverse()].flat(), COLOURS.sky);
  };
}
