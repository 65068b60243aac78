const TIMEOUT_MS = 15_000;

/**
 * Calls the annotators' API. The token is in the URL; no cookie is needed or sent.
 * @param {string} url
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
export async function call(url, body) {
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.json();
  const { detail = "The server turned this down." } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}
