/** The shelf is localStorage. A cross-site frame may have none, and then only the server keeps the work. */

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @type {(key: string, value: unknown) => boolean} */
export const keep = (key, value) =>
  withStorage((storage) => (storage.setItem(`linger ${key}`, JSON.stringify(value)), true)) ?? false;

/** @type {(key: string) => boolean} */
export const holds = (key) => withStorage((storage) => `linger ${key}` in storage) ?? false;

/** @type {(key: string) => void} */
export const forget = (key) => withStorage((storage) => storage.removeItem(`linger ${key}`));

/**
 * The keys and values kept under keys that begin with `prefix`.
 * @param {string} prefix
 * @returns {[string, any][]}
 */
export const kept = (prefix) =>
  withStorage((storage) =>
    Object.entries(storage)
      .filter(([key]) => key.startsWith(`linger ${prefix}`))
      .map(([key, text]) => /** @type {[string, any]} */ ([key.slice("linger ".length), JSON.parse(text)])),
  ) ?? [];
