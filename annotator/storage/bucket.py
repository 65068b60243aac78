"""Media in an S3-compatible bucket, which browsers read directly by presigned URLs."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from botocore.config import Config
from botocore.exceptions import ClientError
from django.utils.http import content_disposition_header
from storages.backends.s3 import S3Storage

from annotator.storage import URL_LIFETIME_S
from annotator.storage.scratch import scratch_folder

DELETING_THREADS = 8


class BucketStorage(S3Storage):
    def __init__(self, bucket_name: str, endpoint_url: str | None) -> None:
        config = Config(
            signature_version="s3v4",
            # Left to itself, boto3 signs addresses at Amazon's global host, which newer regions refuse.
            s3={"addressing_style": "path" if endpoint_url else "virtual"},
            # Older S3-compatible stores refuse the checksums that it would otherwise add.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        region = os.environ.get("AWS_REGION") or None  # boto3 itself reads only AWS_DEFAULT_REGION
        super().__init__(
            bucket_name=bucket_name, endpoint_url=endpoint_url, region_name=region, client_config=config
        )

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
        folder = f"{prefix.rstrip('/')}/" if prefix else ""
        return (item.key for item in self.bucket.objects.filter(Prefix=folder))

    def delete_folder(self, prefix: str) -> None:
        """Delete key by key, as a batch gets status 200 even if part of it fails, and needs a checksum."""
        client = self.bucket.meta.client

        def delete(key: str) -> None:
            client.delete_object(Bucket=self.bucket_name, Key=key)

        with ThreadPoolExecutor(DELETING_THREADS) as pool:
            deletions = [pool.submit(delete, key) for key in self.keys(prefix)]
        for deletion in deletions:  # only now, so that one failure does not keep the other files
            deletion.result()

    def origin(self) -> str:
        return self._origin

    @cached_property
    def _origin(self) -> str:
        parts = urlsplit(self.url("any"))
        return f"{parts.scheme}://{parts.netloc}"
