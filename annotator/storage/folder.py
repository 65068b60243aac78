"""Media in the data folder, served by our own signed route."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from django.core import signing
from django.core.files.storage import FileSystemStorage

from annotator.storage import URL_LIFETIME_S
from engine.files import written_whole

SALT = "media"


class FolderStorage(FileSystemStorage):
    def put(self, path: Path, key: str) -> None:
        destination = Path(self.path(key))
        destination.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(destination) as aside:
            shutil.move(path, aside)

    def move(self, key: str, new_key: str) -> None:
        with suppress(FileNotFoundError):
            Path(self.path(key)).replace(self.path(new_key))

    @contextmanager
    def fetched(self, key: str) -> Iterator[Path]:
        path = Path(self.path(key))
        if not path.is_file():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), key)
        yield path

    def signed_url(self, key: str, download_as: str = "") -> str:
        # The address stays the same for a quarter of its lifetime, so that browsers can cache the file.
        now_s = int(time.time())
        expires_s = now_s - now_s % (URL_LIFETIME_S // 4) + URL_LIFETIME_S
        grant = signing.Signer(salt=SALT).sign_object([key, expires_s, download_as])
        return f"/media/{grant}/{quote(Path(key).name)}"

    def granted(self, grant: str) -> tuple[Path, str] | None:
        """The file and download name that a signed URL stands for; None if it is forged or has expired."""
        try:
            key, expires_s, download_as = signing.Signer(salt=SALT).unsign_object(grant)
        except signing.BadSignature:
            return None
        return (Path(self.path(key)), download_as) if time.time() < expires_s else None

    def keys(self, prefix: str = "") -> Iterator[str]:
        files = (path for path in Path(self.path(prefix)).rglob("[!.]*") if path.is_file())
        return (path.relative_to(self.location).as_posix() for path in files)

    def delete_folder(self, prefix: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(prefix))

    def origin(self) -> str:
        return "'self'"
