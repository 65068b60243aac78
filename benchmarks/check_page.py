"""How soon the Check page plays the next stretch, which is mostly in another film."""

from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import Figure
from benchmarks.support.running import browser_page, installation

MINUTES, PRESSES = (2, 10, 30), 30

TIME_TO_NEXT = """async () => {
  const enter = { key: "Enter", bubbles: true };
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", enter));
  const video = document.querySelector("[data-part=video]");
  press();  // an empty stretch asks for a second press
  const began = performance.now();
  press();
  const wanted = document.querySelector("[data-part=slider]").valueAsNumber;
  for (;;) {
    const shown = await new Promise(resolve => video.requestVideoFrameCallback((_, frame) => resolve(frame)));
    if (!video.paused && Math.abs(15 * shown.mediaTime - wanted) < 8) {
      return Math.max(shown.expectedDisplayTime, performance.now()) - began;
    }
  }
}"""


def run() -> Iterator[Figure]:
    with installation() as linger, browser_page(height=768) as page:
        researcher, short = linger.start().sign_up(), walk_film(linger.folder / "short.mp4", 10)
        films = [looped(short, linger.folder / f"{minutes}.mp4", 60 * minutes) for minutes in MINUTES]
        linger.run("ingest", "Walks", *films)
        researcher.patch("/api/studies/1/checking/", json={"running": True}).raise_for_status()
        linger.sign_in(page)
        page.goto(f"{linger.url}/studies/1/check/stretches/")
        page.get_by_role("button", name="Pause").wait_for()
        times_ms = []
        for _ in range(PRESSES):
            page.wait_for_timeout(1500)
            times_ms.append(page.evaluate(TIME_TO_NEXT))
    beside = f"{PRESSES} presses; simulated films of {', '.join(map(str, MINUTES))} minutes at 640x480"
    yield Figure("From a key to the next stretch playing, median", median(times_ms), "ms", 200, beside=beside)
    yield Figure("The same, p95", quantiles(times_ms, n=20)[-1], "ms", 200)
