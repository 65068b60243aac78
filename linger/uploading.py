"""Uploading a file in pieces, resuming from whatever the server has already received."""

import time
from pathlib import Path
from typing import Any

from engine.progress import Progress
from linger.connection import Connection, ServerError

SMALLEST_PIECE_BYTES, LARGEST_PIECE_BYTES = 2**20, 2**26
PIECE_S = 5  # a dropped connection loses at most this much sending


def send_file(connection: Connection, uploads: str, path: Path, fingerprint: str, progress: Progress) -> int:
    """Upload a file and return the upload's id. The fingerprint lets the server resume an earlier one."""
    size, piece_bytes = path.stat().st_size, SMALLEST_PIECE_BYTES
    details = {"name": path.name, "size": size, "fingerprint": fingerprint}
    upload = connection.send("POST", uploads, json=details).json()
    received = upload["received"]
    with path.open("rb") as file:
        while received < size:
            progress(received / size)
            file.seek(received)
            began_s = time.perf_counter()
            received = _send_piece(connection, uploads, upload, received, file.read(piece_bytes))
            fitting = int(piece_bytes * PIECE_S / (time.perf_counter() - began_s))
            piece_bytes = max(SMALLEST_PIECE_BYTES, min(fitting, 2 * piece_bytes, LARGEST_PIECE_BYTES))
    progress(1)
    return upload["id"]


def _send_piece(
    connection: Connection, uploads: str, upload: dict[str, Any], offset: int, piece: bytes
) -> int:
    try:
        answer = connection.send("PUT", upload["url"], params={"offset": offset}, content=piece)
    except ServerError as error:
        if error.status != 409:
            raise
        # The piece arrived, but the response was lost.
        answer = connection.send("GET", f"{uploads}{upload['id']}/")
    return answer.json()["received"]
