"""A time limit for clients that stop sending in the middle of a request."""

import asyncio

from starlette.types import Message, Receive

SILENCE_S = 60


def with_timeout(receive: Receive) -> Receive:
    """Treat a long silence as a dropped connection."""

    async def receive_in_time() -> Message:
        try:
            async with asyncio.timeout(SILENCE_S):
                return await receive()
        except TimeoutError:
            return {"type": "http.disconnect"}

    return receive_in_time
