/**
 * Small pictures of a clip, tiled row by row on sheets. Tile i shows the clip at i × `every_ms`.
 * @typedef {object} Thumbnails
 * @property {string[]} sheets
 * @property {number} every_ms
 * @property {number} columns
 * @property {number} rows
 * @property {number} width of one tile, in pixels
 * @property {number} height
 */

/**
 * The sheet, and the place on it, of the tile for a time in the video.
 * @param {import("./player.js").Clip} clip
 * @param {number} ms
 */
export function tileAt({ thumbnails, start_ms }, ms) {
  if (!thumbnails) return null;
  const { sheets, every_ms, columns, rows, width, height } = thumbnails;
  const index = Math.floor((ms - start_ms) / every_ms);
  const url = sheets[Math.floor(index / (columns * rows))];
  const [x, y] = [(index % columns) * width, (Math.floor(index / columns) % rows) * height];
  return url ? { url, x, y, width, height } : null;
}
