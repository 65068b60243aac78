import { find } from "./dom.js";

const JSON_TYPE = { "Content-Type": "application/json" };
const ANNOTATOR_TIMEOUT_MS = 15_000;

/** A refusal, with the server's reason as its message. */
export class ApiError extends Error {
  /** @param {number} status @param {unknown} body */
  constructor(status, body) {
    super(reasons(body).join(" ") || `The server answered ${status}. Try again.`);
    this.status = status;
  }
}

/** @param {unknown} body @returns {string[]} */
function reasons(body) {
  if (typeof body === "string") return [body];
  return Object.values(body ?? {}).flatMap(reasons);
}

/** @param {string} url @param {RequestInit} options @returns {Promise<any>} */
async function request(url, options) {
  const response = await fetch(url, options).catch((cause) => {
    throw new TypeError("No connection. Please try again.", { cause });
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  return JSON.parse((await response.text()) || "null");
}

/**
 * Calls the API as the signed-in researcher.
 * @param {string} url
 * @param {string} [method]
 * @param {FormData | object} [body]
 */
export function api(url, method = "GET", body) {
  const headers = { "X-CSRFToken": find("[name=csrfmiddlewaretoken]", HTMLInputElement).value };
  if (body instanceof FormData) return request(url, { method, body, headers });
  return request(url, { method, body: JSON.stringify(body), headers: { ...headers, ...JSON_TYPE } });
}

/**
 * Calls the annotators' API. The token is in the URL; no cookie is needed or sent.
 * @param {string} url
 * @param {object} [body] makes it a POST
 */
export function annotatorApi(url, body) {
  return request(url, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: JSON_TYPE,
    credentials: "omit",
    signal: AbortSignal.timeout(ANNOTATOR_TIMEOUT_MS),
  });
}
