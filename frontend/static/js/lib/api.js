const JSON_TYPE = { "Content-Type": "application/json" };
const ANNOTATOR_TIMEOUT_MS = 15_000;

/** A refusal, with the server's reason as its message. */
export class ApiError extends Error {
  /** @param {number} status @param {{detail?: string} | null} body */
  constructor(status, body) {
    super(body?.detail || `The server answered ${status}. Try again.`);
    this.status = status;
  }
}

/**
 * Whether a request that failed may work if it is sent again as it was.
 * @param {Error & {status?: number}} error
 */
export const isPassing = ({ status = 0 }) => status < 400 || status >= 500 || [408, 429].includes(status);

/** @param {string} url @param {RequestInit} options @returns {Promise<any>} */
async function request(url, options) {
  const response = await fetch(url, options).catch((cause) => {
    throw new TypeError("No connection. Please try again.", { cause });
  });
  if (response.redirected)
    throw new ApiError(401, { detail: "You are signed out. Sign in again in another tab." });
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
  // Read the CSRF token from the cookie, not the page, as signing in again in another tab changes it.
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "" };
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
