"""Senders that fall silent in mid-request."""

import asyncio

from starlette.types import Message, Receive

SILENCE_S = 60


def impatient(receive: Receive) -> Receive:
    """Takes a long silence for a dropped connection."""

    async def receive_in_time() -> Message:
        try:
            async with asyncio.timeout(SILENCE_S):
                return await receive()
        except TimeoutError:
            return {"type": "http.disconnect"}

    return receive_in_time
