/** Uploads a file in pieces, resuming from whatever the server has already received. */

import { api, ApiError } from "../lib/api.js";

const PIECE_BYTES = { least: 2 ** 20, first: 2 ** 22, most: 2 ** 26 };
const PIECE_S = 5; // the most sending that a dropped connection should undo
const SAMPLE_BYTES = 2 ** 16;
const RETRY_MS = [500, 1000, 2000, 5000, 10000];

/**
 * @typedef {{id: number, url: string, received: number}} Upload
 * @typedef {object} Listener
 * @property {(upload: Upload) => void} begun
 * @property {(received: number) => void} progress
 * @property {() => void} stalled
 */

/**
 * Resolves when all has arrived. It outlasts any loss of connection, and throws if it is refused.
 * @param {File} file
 * @param {string} url where uploads begin
 * @param {Listener} listener
 * @param {AbortSignal} signal
 */
export async function upload(file, url, listener, signal) {
  const details = { name: file.name, size: file.size, fingerprint: await fingerprint(file) };
  /** @type {Upload} */
  const begun = await persist(() => api(url, "POST", details), listener, signal);
  listener.begun(begun);
  let [received, size] = [begun.received, PIECE_BYTES.first];
  while (received < file.size) {
    listener.progress(received);
    const startedAt = performance.now();
    received = await persist(() => sendPiece(file, begun.url, received, size, signal), listener, signal);
    const fitting = Math.round((size * PIECE_S * 1000) / (performance.now() - startedAt + 1));
    size = Math.max(PIECE_BYTES.least, Math.min(fitting, 2 * size, PIECE_BYTES.most));
  }
}

/**
 * @param {File} file
 * @param {string} url
 * @param {number} offset
 * @param {number} size
 * @param {AbortSignal} signal
 * @returns {Promise<number>} how much the server now has
 */
async function sendPiece(file, url, offset, size, signal) {
  await sample(file, offset, 1); // or an unplugged memory card would look like a lost connection
  const body = file.slice(offset, offset + size);
  const response = await fetch(`${url}?offset=${offset}`, { method: "PUT", body, signal });
  const answer = await response.json().catch(() => null);
  // 409: the piece had arrived although its answer did not, or another tab sent it.
  if (response.ok || response.status === 409) return answer.received;
  throw new ApiError(response.status, answer);
}

/**
 * @template T
 * @param {() => Promise<T>} step
 * @param {Listener} listener
 * @param {AbortSignal} signal
 */
async function persist(step, listener, signal) {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      return await step();
    } catch (error) {
      if (!mayPass(error)) throw error;
      listener.stalled();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS[Math.min(failures, RETRY_MS.length - 1)]));
    }
  }
}

/** @param {unknown} error */
function mayPass(error) {
  if (!(error instanceof ApiError)) return error instanceof TypeError; // how fetch reports the network
  return [408, 429, 500, 502, 503, 504].includes(error.status);
}

/**
 * Tells apart files of one name and size, by their date and an FNV-1a hash of three samples.
 * @param {File} file
 */
async function fingerprint(file) {
  let hash = 0x811c9dc5;
  for (const share of [0, 0.5, 1]) {
    const offset = Math.floor(share * Math.max(0, file.size - SAMPLE_BYTES));
    for (const byte of await sample(file, offset, SAMPLE_BYTES)) hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return `${file.lastModified}-${hash >>> 0}`;
}

/**
 * @param {File} file
 * @param {number} offset
 * @param {number} size
 */
async function sample(file, offset, size) {
  try {
    return new Uint8Array(await file.slice(offset, offset + size).arrayBuffer());
  } catch {
    throw new Error(
      `${file.name} cannot be read. If it is a folder, drop the files in it; if it was moved, drop it again.`,
    );
  }
}
