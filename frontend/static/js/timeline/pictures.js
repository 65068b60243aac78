import { tileAt } from "../player/thumbnails.js";

const HEIGHT = 42;

/**
 * The row of thumbnails. It fetches a sheet when it first shows one of its tiles.
 * @param {import("../timeline/timeline.js").Timeline} timeline
 * @returns {import("../timeline/rows.js").Row}
 */
export function picturesRow(timeline) {
  const { player } = timeline;
  /** @type {Map<string, HTMLImageElement>} */
  const sheets = new Map();
  let renewable = true;

  /** @param {string} url */
  function fetchSheet(url) {
    const sheet = Object.assign(new Image(), { src: url });
    sheets.set(url, sheet);
    sheet.addEventListener("load", () => {
      renewable = true;
      timeline.redraw();
    });
    // The address has probably expired. Renew it once; if that fails too, the sheet is gone.
    sheet.addEventListener("error", async () => {
      if (!renewable) return;
      renewable = false;
      if (await player.refresh()) timeline.redraw();
    });
    return sheet;
  }

  return {
    label: "Video",
    height: HEIGHT,
    paint(surface, view, height) {
      surface.rect(0, 0, view.width, height, surface.theme.lane);
      const { thumbnails, end_ms } = player.clip;
      if (!thumbnails) return;
      const width = (height * thumbnails.width) / thumbnails.height;
      const slotMs = (width + 1) * view.msPerPixel;
      for (let slot = Math.floor(view.start_ms / slotMs); slot * slotMs < view.end_ms; slot++) {
        const tile = tileAt(player.clip, Math.min((slot + 0.5) * slotMs, end_ms - 1));
        if (!tile) continue;
        const sheet = sheets.get(tile.url) ?? fetchSheet(tile.url);
        if (sheet.naturalWidth) surface.image(sheet, tile, { x: view.x(slot * slotMs), y: 0, width, height });
      }
    },
  };
}
