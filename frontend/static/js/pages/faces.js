// Checking a video's faces. The status line follows the jobs, and each time it changes there may be new boxes.
import { FaceReview } from "../faces/review.js";
import { pageData, part } from "../lib/dom.js";

const RELOAD_EVERY_MS = 5000;

if (document.getElementById("task")) {
  const { clip, url } = pageData("task");
  const review = new FaceReview(part(document, "faces"), clip, url);
  let loadedAt = 0;
  const load = () => {
    if (document.querySelector("[data-unfinished]") && Date.now() - loadedAt < RELOAD_EVERY_MS) return;
    loadedAt = Date.now();
    review.load().catch((error) => review.report(error));
  };
  document.addEventListener("refreshed", load);
  load();
} else {
  document.addEventListener("refreshed", () => part(document, "status").dataset.ready && location.reload());
}
