"""Where pretrained weights come from: a folder on this machine, or else the Hugging Face hub."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import (
    FileMetadataError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
)
from huggingface_hub.utils import httpx, tqdm

from engine.errors import InputError
from engine.files import content_hash
from engine.progress import Bars, Progress, silent

SETTING = "LINGER_MODELS"
FILE = "model.safetensors"


class NoWeightsError(InputError):
    """The weights are not on this machine and could not be fetched. A caller may go on without them."""


@dataclass(frozen=True)
class Weights:
    """One exact file. It is known by its content, so it may lie anywhere in the folder, under any stem."""

    repository: str
    revision: str
    sha256: str
    size: int
    file: str = FILE

    def are_here(self) -> bool:
        """A quick look, which neither reads the file nor uses the network."""
        return bool(self._lookalikes())

    def fetch(self, progress: Progress = silent) -> Path:
        """The file, checked against its hash. It is downloaded if it is missing or damaged."""
        lookalikes = self._lookalikes()
        for path in lookalikes:
            if content_hash(path) == self.sha256:
                return path
        with _explained(self.repository, self.file):
            # With no network this fails at once, where the download would try again for half a minute.
            get_hf_file_metadata(hf_hub_url(self.repository, self.file, revision=self.revision), token=False)
        for afresh in (False, True):  # the first answer may be a damaged copy from the folder
            path = download(
                self.repository,
                progress,
                self.file,
                revision=self.revision,
                token=False,
                force_download=afresh,
            )
            if content_hash(path) == self.sha256:
                return path
        path.resolve().unlink(missing_ok=True)
        raise _missing(self.repository, self.file, "the download was not the expected file")

    def _lookalikes(self) -> list[Path]:
        found = weights_folder().rglob(f"*{Path(self.file).suffix}")
        return [path for path in found if path.is_file() and path.stat().st_size == self.size]


DINOV2 = Weights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    size=88_249_960,
)
RESNET = Weights(
    "timm/resnet18.a1_in1k",
    revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    size=46_807_446,
)
YUNET = Weights(
    "opencv/face_detection_yunet",
    revision="main",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    size=232_589,
    file="face_detection_yunet_2023mar.onnx",
)


def weights_folder() -> Path:
    return Path(os.environ.get(SETTING) or constants.HF_HUB_CACHE).expanduser()


def download(repository: str, progress: Progress = silent, file: str = FILE, **options: Any) -> Path:
    """The hub's client takes a lock, writes aside and renames, so processes may race or be killed."""

    class Bar(tqdm):
        def __init__(self, *, total: int | None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                progress(self.n / self.total)

    with _explained(repository, file):
        return Path(hf_hub_download(repository, file, cache_dir=weights_folder(), tqdm_class=Bar, **options))


@contextmanager
def _explained(repository: str, file: str) -> Iterator[None]:
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise _missing(repository, file, "HF_HUB_OFFLINE forbids downloads") from error
    except (HfHubHTTPError, HFValidationError) as error:
        raise _missing(repository, file, "Hugging Face did not hand them out") from error
    except (httpx.HTTPError, LocalEntryNotFoundError, FileMetadataError) as error:
        raise _missing(repository, file, "Hugging Face could not be reached") from error
    except OSError as error:
        raise _missing(repository, file, "they could not be saved there") from error


def _missing(repository: str, file: str, cause: str) -> NoWeightsError:
    return NoWeightsError(
        f"The weights {repository} are not in {weights_folder()}, and {cause}. Try again later, or "
        f"put their {file} into a folder and set {SETTING} to it."
    )


def fetch_picture_weights(bars: Bars) -> None:
    """Fetch the picture network's weights, with a bar if they must be downloaded. Raises NoWeightsError."""
    title = f"Downloading {DINOV2.repository}, {DINOV2.size / 1e6:.0f} MB"
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(bars(title)))  # it appears with the first bytes
        DINOV2.fetch(lambda share: bar()(share))
