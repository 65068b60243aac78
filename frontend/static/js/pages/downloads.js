// The part of the address after the # names the file that was just asked for. Download it once it is ready.
import { followWhileHidden } from "../lib/live.js";

function fetchAwaitedFile() {
  const awaited = document.getElementById(location.hash.slice(1));
  // People turn to another tab while they wait, and in a busy study the file is kept for only a minute.
  followWhileHidden(Boolean(awaited?.querySelector("[data-unfinished]")));
  const link = awaited?.querySelector("a");
  if (!link) return;
  history.replaceState(null, "", location.pathname);
  link.click();
}

document.addEventListener("refreshed", fetchAwaitedFile);
fetchAwaitedFile();
