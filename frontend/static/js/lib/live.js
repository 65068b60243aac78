// Parts of a page marked `data-live` follow the server while they hold something `data-unfinished`.
// Annotators submit without warning, so parts marked `data-live="always"` keep looking, more slowly.

const PERIOD_MS = 1000;
const IDLE_PERIODS = 5;

let followsWhileHidden = false;

/**
 * A hidden tab stops asking the server, unless its page turns this on.
 * @param {boolean} isOn
 */
export function followWhileHidden(isOn) {
  followsWhileHidden = isOn;
}

/** Fetch the page again and swap in its live parts, except one in which someone is typing or clicking. */
export async function refreshLiveParts() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    const inUse = part.matches(":active, :has(:is(input, select, textarea):focus)");
    if (!fresh || inUse || fresh.isEqualNode(part)) continue;
    part.replaceChildren(...fresh.childNodes);
    part.dispatchEvent(new Event("refreshed", { bubbles: true }));
  }
}

export async function followServer() {
  for (let period = 1; ; period++) {
    await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
    const busy = document.querySelector("[data-live] [data-unfinished]");
    const due = period % IDLE_PERIODS === 0 && document.querySelector("[data-live=always]");
    if ((document.hidden && !followsWhileHidden) || !(busy || due)) continue;
    await refreshLiveParts().catch(() => {}); // the server may be restarting
  }
}
