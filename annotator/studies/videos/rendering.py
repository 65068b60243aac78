"""Making a film from a recipe. Every film that is served is made here."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Video
from annotator.studies.videos.covering import load_cover
from annotator.studies.videos.files import fetched_proxy, fetched_source
from engine.intervals import Interval, Intervals
from engine.progress import Progress, silent
from engine.video.cut import chunk_cutter
from engine.video.dubbing import dub
from engine.video.highlights import make_highlights
from engine.video.proxy import make_proxy
from engine.video.recipe import Recipe
from engine.video.sound import extract_sound


class FilmRenderer:
    """Makes films of one video. What they share is fetched or made once, when the first one needs it."""

    def __init__(self, video: Video, stack: ExitStack) -> None:
        self.video, self._stack = video, stack
        self.scratch = stack.enter_context(scratch_folder())
        self.new_proxy: Path | None = None
        """A proxy that is not stored yet. If set, films are cut from it instead of the stored one."""
        self._cutters: dict[str, Callable[[Interval, Path], None]] = {}

    def render(self, recipe: Recipe, shown: Intervals, destination: Path, progress: Progress = silent) -> int:
        """Writes the film of `shown`, and returns its length in milliseconds.

        At the proxy's size, the film is one stretch copied from the proxy, and is black where it is private.
        At any other size, it is encoded from the source, and private time is left out.
        """
        if recipe.size is None:
            [stretch] = shown
            self._cutter(recipe.faces, progress)(stretch, destination)
            length_ms = stretch.length_ms
        else:
            shown -= recipe.private
            length_ms = make_highlights(
                self.source,
                shown,
                destination,
                longest_side=recipe.size,
                cover=load_cover(self.video) if recipe.faces else None,
                name=self.video.name,
                progress=progress,
            )
        if recipe.sound and self.soundtrack:
            dub(destination, self.soundtrack, shown, recipe.private, destination)
        return length_ms

    @cached_property
    def source(self) -> list[Path]:
        return self._stack.enter_context(fetched_source(self.video))

    @cached_property
    def soundtrack(self) -> Path | None:
        """None if the video has no sound."""
        if self.video.sound_key:
            return self._stack.enter_context(media.fetched(self.video.sound_key))
        path = self.scratch / "sound.pcm"  # sound was turned on just now, and none is stored yet
        return path if extract_sound(self.source, path, name=self.video.name).has_sound else None

    def _cutter(self, faces: str, progress: Progress) -> Callable[[Interval, Path], None]:
        if faces not in self._cutters:
            whole = self._covered_proxy(faces, progress) if faces else self._proxy
            self._cutters[faces] = self._stack.enter_context(chunk_cutter(whole))
        return self._cutters[faces]

    @cached_property
    def _proxy(self) -> Path:
        return self.new_proxy or self._stack.enter_context(fetched_proxy(self.video))

    def _covered_proxy(self, faces: str, progress: Progress) -> Path:
        """The blurred proxy. An existing blurred film is reused, so that a new example needs no encoding."""
        video, path = self.video, self.scratch / "covered.mp4"
        for film in video.films.filter(**video.interval._asdict()):
            if (film.recipe.faces, film.recipe.private) == (faces, video.private):
                return self._stack.enter_context(media.fetched(film.key))
        side, cover = max(video.width, video.height), load_cover(video)
        make_proxy(self._proxy, path, fps=video.fps, longest_side=side, cover=cover, progress=progress)
        return path


@contextmanager
def rendering(video: Video) -> Iterator[FilmRenderer]:
    with ExitStack() as stack:
        yield FilmRenderer(video, stack)
