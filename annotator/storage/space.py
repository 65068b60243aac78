"""Telling a full disk from other failures."""

import errno

FULL_DISK = "The server's disk is full. Nothing that was saved is lost. Free some space, then try again."


def is_full_disk(error: BaseException) -> bool:
    cause = error.__cause__  # Django wraps the database driver's error
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )
