"""What users say about their files, where the files do not say it themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.formats.names import KnownVideos


@dataclass(frozen=True)
class Options:
    """`label` is one name or several; with none, every label is read. `time_unit` is s, ms or frames."""

    label: str | Sequence[str] | None = None
    label_column: str | None = None
    video: str | None = None
    annotator: str | None = None
    fps: float | None = None
    time_unit: str | None = None
    videos: KnownVideos = field(default_factory=KnownVideos)

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else list(self.label or ())
