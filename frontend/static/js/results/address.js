/** The view in the page's address: `?t=83.2&from=60&to=120&label=take&compare=model-3&hide=motion`. */

/**
 * @typedef {object} View
 * @property {number} ms the playhead
 * @property {import("../lib/time.js").Span} span
 * @property {string} label
 * @property {string} compare
 * @property {Set<string>} hidden
 */

/**
 * Whatever is missing or makes no sense falls back to the plain view.
 * @param {import("../lib/time.js").Span} whole
 * @returns {View}
 */
export function readAddress(whole) {
  const query = new URLSearchParams(location.search);
  /** @type {(name: string, otherwise: number) => number} */
  const time = (name, otherwise) => {
    const ms = 1000 * parseFloat(query.get(name) ?? "");
    return Number.isFinite(ms) ? ms : otherwise;
  };
  const span = { start_ms: time("from", whole.start_ms), end_ms: time("to", whole.end_ms) };
  const zoomed = span.start_ms < span.end_ms;
  return {
    ms: time("t", zoomed ? span.start_ms : whole.start_ms),
    span: zoomed ? span : whole,
    label: query.get("label") ?? "",
    compare: query.get("compare") ?? "",
    hidden: new Set(query.getAll("hide")),
  };
}

/**
 * @param {View} view
 * @param {import("../lib/time.js").Span} whole
 */
export function writeAddress({ ms, span, label, compare, hidden }, whole) {
  const query = new URLSearchParams();
  const seconds = (/** @type {number} */ time) => String(Math.round(time) / 1000);
  const zoomed = span.end_ms - span.start_ms < whole.end_ms - whole.start_ms;
  if (ms || zoomed) query.set("t", seconds(ms));
  if (zoomed) {
    query.set("from", seconds(span.start_ms));
    query.set("to", seconds(span.end_ms));
  }
  if (label) query.set("label", label);
  if (compare) query.set("compare", compare);
  for (const key of hidden) query.append("hide", key);
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
}
