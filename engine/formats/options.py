"""What users say about their files, where the files do not say it themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.formats.names import KnownVideos


@dataclass(frozen=True)
class ReadOptions:
    """`label` is one name or several; with none, every label is read. `time_unit` is s, ms or frames."""

    label: str | Sequence[str] | None = None
    label_column: str | None = None
    video: str | None = None
    annotator: str | None = None
    fps: float | None = None
    time_unit: str | None = None
    videos: KnownVideos = field(default_factory=KnownVideos)

    def __post_init__(self) -> None:
        if self.time_unit and self.time_unit not in ("s", "ms", "frames"):
            raise InputError(f"The time unit must be s, ms or frames, and not {self.time_unit!r}.")
        if self.fps is not None and not 0.01 <= self.fps <= 10_000:
            raise InputError("The frame rate must be from 0.01 to 10,000.")

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else list(self.label or ())
