// The small timelines of all videos.
import { clamp, clock } from "../lib/time.js";

const filters = document.getElementById("filters");
filters?.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) target.form?.requestSubmit();
});

// Each strip links to the moment under the pointer.
for (const strip of document.querySelectorAll("a[data-duration-ms]")) {
  if (!(strip instanceof HTMLAnchorElement)) continue;
  /** @param {PointerEvent} event */
  const aim = ({ clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    const ms = clamp((clientX - left) / width, 0, 1) * Number(strip.dataset.durationMs);
    const query = new URLSearchParams(strip.search);
    query.set("t", (ms / 1000).toFixed(1));
    strip.search = String(query);
    strip.dataset.time = clock(ms);
    strip.style.setProperty("--x", `${clientX - left}px`);
  };
  strip.addEventListener("pointermove", aim);
  strip.addEventListener("pointerdown", aim);
}
