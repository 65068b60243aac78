// The address names the file that the person has just asked for. It is fetched once, as soon as it is ready.

function fetchAwaitedFile() {
  const link = document.getElementById(location.hash.slice(1))?.querySelector("a");
  if (!link) return;
  history.replaceState(null, "", location.pathname);
  link.click();
}

document.addEventListener("refreshed", fetchAwaitedFile);
fetchAwaitedFile();
