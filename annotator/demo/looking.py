"""Visitors may look at the demo while it is being built. They cannot change what the build relies on."""

from dataclasses import dataclass

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from annotator.server.gateway import refusal

NOT_YET = "The demo is still being built. You can change things once its terminal prints the link “Annotate”."


@dataclass
class LookingOnly:
    is_on: bool

    def guard(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            is_refused = self.is_on and scope["method"] not in ("GET", "HEAD")
            await (refusal(Request(scope), 409, NOT_YET) if is_refused else app)(scope, receive, send)

        return guarded
