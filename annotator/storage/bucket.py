"""Media in an S3-compatible bucket, which browsers read directly by presigned URLs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from botocore.exceptions import ClientError
from django.utils.http import content_disposition_header
from storages.backends.s3 import S3Storage

from annotator.storage import URL_LIFETIME_S
from annotator.storage.scratch import scratch_folder


class BucketStorage(S3Storage):
    def put(self, path: Path, key: str) -> None:
        self.bucket.upload_file(str(path), key, ExtraArgs=self._get_write_parameters(key))
        path.unlink()

    def move(self, key: str, new_key: str) -> None:
        try:
            self.bucket.copy({"Bucket": self.bucket_name, "Key": key}, new_key)
        except ClientError:
            if self.exists(key):
                raise
        self.delete(key)

    @contextmanager
    def fetched(self, key: str) -> Iterator[Path]:
        with scratch_folder() as folder:
            path = folder / Path(key).name
            with self.open(key):  # a missing key raises FileNotFoundError, as it does in a folder
                self.bucket.download_file(key, str(path))
            yield path

    def signed_url(self, key: str, download_as: str = "") -> str:
        disposition = {"ResponseContentDisposition": content_disposition_header(True, download_as)}
        return self.url(key, disposition if download_as else None, expire=URL_LIFETIME_S)

    def keys(self, prefix: str = "") -> Iterator[str]:
        return (item.key for item in self._objects(prefix))

    def delete_folder(self, prefix: str) -> None:
        self._objects(prefix).delete()

    def origin(self) -> str:
        return self._origin

    @cached_property
    def _origin(self) -> str:
        parts = urlsplit(self.url("any"))
        return f"{parts.scheme}://{parts.netloc}"

    def _objects(self, prefix: str) -> Any:
        return self.bucket.objects.filter(Prefix=f"{prefix.rstrip('/')}/" if prefix else "")
