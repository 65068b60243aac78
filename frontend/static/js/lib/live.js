// Parts of a page marked `data-live` follow the server while they hold something `data-unfinished`.

const PERIOD_MS = 1000;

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

export async function followUnfinishedWork() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
    if (document.hidden || !document.querySelector("[data-live] [data-unfinished]")) continue;
    await refreshLiveParts().catch(() => {}); // the server may be restarting
  }
}
