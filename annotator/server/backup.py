"""A whole installation in one ZIP file: its rows as an SQLite database, its media, and a manifest."""

import json
import shutil
import zlib
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, transaction

from annotator.accounts.models import User
from annotator.crowd.ledger import doubt_open_payments
from annotator.downloads.models import Download
from annotator.server.rows import copy_rows, sqlite_file
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study
from annotator.studies.restored.suspension import suspend_all
from engine.errors import InputError
from engine.files import written_whole
from engine.progress import Progress, silent

FORMAT = 1
MANIFEST = "manifest.json"
DATABASE = "database.sqlite3"
MAX_ROUNDS = 10
MAX_MANIFEST_BYTES = 256 * 2**20


def is_unused() -> bool:
    return not User.objects.exists() and not Study.objects.exists()


def back_up(destination: Path, progress: Progress = silent) -> None:
    """Write a backup. This is safe while the server runs, as stored files may be deleted but never change."""
    # The rows are copied beside the destination, as the data folder's disk may be full.
    with written_whole(destination) as aside, TemporaryDirectory(dir=aside.parent, prefix=".linger-") as room:
        database = Path(room, DATABASE)
        aside.touch(mode=0o600)
        with ZipFile(aside, "w", strict_timestamps=False) as archive:
            _add_media(archive, _lasting_keys(), progress)
            keys = _copy_rows_with_their_media(archive, database)
            archive.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
            manifest = {"format": FORMAT, "release": version("linger-video"), "media": sorted(keys)}
            archive.writestr(MANIFEST, json.dumps(manifest))


def _lasting_keys() -> set[str]:
    """Every stored file but the downloads, which must not outlive their day."""
    return {key for key in media.keys() if not key.startswith(f"{Download.FOLDER}/")}  # noqa: SIM118


def _copy_rows_with_their_media(archive: ZipFile, database: Path) -> set[str]:
    """Copy the rows and the media.

    Start again if a file was deleted meanwhile, as a copied row may point to it.
    """
    with sqlite_file(database) as alias:
        for _ in range(MAX_ROUNDS):
            before = _lasting_keys()
            copy_rows(DEFAULT_DB_ALIAS, alias)
            after = _lasting_keys()
            if _add_media(archive, after) and before <= after:
                return after
    raise InputError("Files kept being deleted during the backup. Try again when the running jobs are done.")


def _add_media(archive: ZipFile, keys: set[str], progress: Progress = silent) -> bool:
    """Add the files that the archive lacks. Returns False if one has been deleted."""
    complete = True
    lacking = sorted({f"media/{key}" for key in keys} - set(archive.namelist()))
    for done, name in enumerate(lacking):
        progress(done / len(lacking))
        try:
            with media.fetched(name.removeprefix("media/")) as path:
                archive.write(path, name)
        except FileNotFoundError:
            complete = False
    return complete


def restore(source: Path, progress: Progress = silent) -> None:
    """Rows come last and in one transaction, so an interrupted restore can simply be run again."""
    if not is_unused():
        raise InputError(
            "This installation already has accounts or studies, and restoring would overwrite them. "
            "Restore into a new --data folder, or an empty database."
        )
    try:
        with ZipFile(source) as archive, scratch_folder() as folder:
            keys = _media_keys(archive, source)
            with sqlite_file(_unpack(archive, DATABASE, folder)) as alias:
                for done, key in enumerate(keys):
                    progress(done / len(keys))
                    media.put(_unpack(archive, f"media/{key}", folder), key)
                with transaction.atomic():
                    copy_rows(alias, DEFAULT_DB_ALIAS)
                    doubt_open_payments()
                    suspend_all(_made_at(archive))
    except (BadZipFile, KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{source} is damaged, or is not a Linger backup. Use another.") from error


def _made_at(archive: ZipFile) -> datetime:
    return datetime(*archive.getinfo(DATABASE).date_time, tzinfo=UTC)  # Django keeps the process in UTC


def _media_keys(archive: ZipFile, source: Path) -> list[str]:
    if archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise ValueError("its manifest is too large")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{source} was made by Linger {manifest['release']}. Install that release or a later one."
        )
    if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, manifest["media"])):
        raise ValueError("it names a file outside the media folder")
    return manifest["media"]


def _unpack(archive: ZipFile, name: str, folder: Path) -> Path:
    if archive.getinfo(name).file_size > shutil.disk_usage(folder).free:
        raise InputError(f"There is no room in {settings.DATA_DIR} for {name}. Free some, and restore again.")
    return Path(archive.extract(name, folder))
