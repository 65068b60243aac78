/** Time is whole milliseconds from the start of the video, as on the server. */

/** @typedef {{start_ms: number, end_ms: number}} Span Half-open: `end_ms` lies outside. */

/** @type {(frame: number, fps: number) => number} */
export const frameToMs = (frame, fps) => Math.round((1000 * frame) / fps);

/** @type {(ms: number, fps: number) => number} */
export const msToFrame = (ms, fps) => Math.round((ms * fps) / 1000);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * "2:05", "2:05.33" or "1:02:05".
 * @param {number} ms
 * @param {0 | 1 | 2} [decimals]
 */
export function clock(ms, decimals = 0) {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (/** @type {number} */ value) => String(value).padStart(2, "0");
  const fraction = decimals ? `.${String(1000 + Math.floor(ms % 1000)).slice(1, 1 + decimals)}` : "";
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}${fraction}`;
}

/**
 * The index of the first span that ends after `ms`, in a sorted list.
 * @param {readonly Span[]} spans
 * @param {number} ms
 */
export function indexAfter(spans, ms) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].end_ms > ms) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @template {Span} T
 * @param {readonly T[]} spans sorted
 * @param {number} ms
 * @param {number} [slackMs]
 * @returns {T | undefined}
 */
export function spanAt(spans, ms, slackMs = 0) {
  const span = spans[indexAfter(spans, ms - slackMs)];
  return span?.start_ms <= ms + slackMs ? span : undefined;
}

/**
 * The same time as sorted spans that neither overlap nor touch.
 * @param {readonly Span[]} spans
 */
export function unite(spans) {
  /** @type {Span[]} */
  const united = [];
  for (const { start_ms, end_ms } of spans.toSorted((a, b) => a.start_ms - b.start_ms)) {
    const last = united.at(-1);
    if (last && start_ms <= last.end_ms) last.end_ms = Math.max(last.end_ms, end_ms);
    else united.push({ start_ms, end_ms });
  }
  return united;
}

/**
 * The parts of `whole` that the sorted spans leave out.
 * @param {readonly Span[]} spans
 * @param {Span} whole
 * @returns {Span[]}
 */
export function gaps(spans, whole) {
  return [...spans, { start_ms: whole.end_ms }]
    .map((next, index) => ({
      start_ms: Math.max(whole.start_ms, spans[index - 1]?.end_ms ?? 0),
      end_ms: Math.min(whole.end_ms, next.start_ms),
    }))
    .filter((gap) => gap.start_ms < gap.end_ms);
}

/** @type {(spans: readonly Span[]) => number} */
export const totalMs = (spans) => spans.reduce((sum, span) => sum + span.end_ms - span.start_ms, 0);
