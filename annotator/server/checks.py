"""What must answer before Linger starts. Each failure names the setting and the remedy."""

from django.conf import settings
from django.db import DatabaseError, connection

from annotator.storage import media
from annotator.storage.folder import FolderStorage
from engine.errors import InputError


def check_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        if connection.vendor == "sqlite":
            raise InputError(
                f"The database in {settings.DATA_DIR} cannot be opened: {error}. "
                "Check --data and the folder's permissions, or restore a backup into a new folder."
            ) from error
        raise InputError(
            f"The database at DATABASE_URL does not answer: {str(error).splitlines()[0]}. "
            "Start PostgreSQL, or correct the setting."
        ) from error


def check_storage() -> None:
    if isinstance(media, FolderStorage):
        return
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        next(media.keys("studies"), None)
    except (BotoCoreError, ClientError) as error:
        raise InputError(
            f"The bucket in LINGER_S3_BUCKET cannot be read: {error}. Create it, and check "
            "LINGER_S3_ENDPOINT, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        ) from error


def check_broker() -> None:
    if not settings.REDIS_URL:
        return
    import redis

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5).ping()
    except (redis.RedisError, ValueError) as error:
        raise InputError(
            f"Redis at REDIS_URL does not answer: {error} Start it, or unset the variable: "
            "workers can do without a broker."
        ) from error
