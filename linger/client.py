"""The way in to a running Linger."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd

from engine.errors import InputError
from linger.arguments import as_list
from linger.connection import Connection, ServerError
from linger.frames import records_frame
from linger.study import Study

STUDIES = "/api/studies/"


class Client:
    """A Linger server, with the rights of the token's owner. Make a token on your account page.

    What is not given is read from the environment variables LINGER_URL and LINGER_TOKEN.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        url, token = url or os.environ.get("LINGER_URL"), token or os.environ.get("LINGER_TOKEN")
        if not url or not url.startswith(("http://", "https://")):
            raise InputError("Give the server's address, such as http://127.0.0.1:8000, or set LINGER_URL.")
        if not token or not (token.isascii() and token.strip().isprintable()):
            raise InputError("Give a token from your account page, or set LINGER_TOKEN.")
        self._connection = Connection(url, token.strip())

    def studies(self) -> pd.DataFrame:
        """The studies of which you are a member."""
        return records_frame(self._connection.rows(STUDIES, {}))

    def study(self, name_or_id: str | int) -> Study:
        """Open one of your studies."""
        field = "name" if isinstance(name_or_id, str) else "id"
        found = [row for row in self._connection.rows(STUDIES, {}) if row[field] == name_or_id]
        if len(found) != 1:
            raise InputError(
                f"You have {len(found) or 'no'} studies with the {field} {name_or_id!r}. "
                "Give one of the ids that studies() lists."
            )
        return Study(self._connection, found[0]["id"], found[0]["name"])

    def create_study(
        self, name: str, labels: str | Sequence[str | Mapping[str, Any]] | None = None, **settings: Any
    ) -> Study:
        """Make a study. A label is a name, or a dict as in a scheme file. By default it marks engagement."""
        details: dict[str, Any] = {"name": name}
        if labels is not None:
            details["labels"] = [
                {"name": label} if isinstance(label, str) else label for label in as_list(labels)
            ]
        made = self._connection.send("POST", STUDIES, json=details).json()
        study = Study(self._connection, made["id"], made["name"])
        try:
            study.settings(**settings)
        except ServerError:
            study.delete("", name=study.name)  # or the corrected call would make a second one
            raise
        return study

    def close(self) -> None:
        """Let go of the connection. A `with` block does so too."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"
