import logging
import re

# Tokens appear as path segments and query values, and are longer than any ordinary word there.
TOKEN = re.compile(r"(?<=[/=])[\w:%-]{22,}")


class Redacted(logging.Formatter):
    """One line for each record, with no tokens in it."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        return TOKEN.sub("…", super().format(record))
