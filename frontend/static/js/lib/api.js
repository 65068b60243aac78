import { find } from "./dom.js";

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

/**
 * Call the API as the signed-in researcher.
 * @param {string} url
 * @param {string} [method]
 * @param {FormData | object} [body]
 */
export async function api(url, method = "GET", body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url, {
    method,
    body: isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    headers: {
      "X-CSRFToken": find("[name=csrfmiddlewaretoken]", HTMLInputElement).value,
      ...(isJson && { "Content-Type": "application/json" }),
    },
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}
