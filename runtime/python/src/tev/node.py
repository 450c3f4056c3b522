"""One server as a client sees it: its connections, its load, and whether it still answers."""

import asyncio
import contextlib
import io
import json
import socket
from typing import Any

import aiohttp
from yarl import URL

from tev import program
from tev.errors import SetupError

PROTOCOL = 1

# What a server that is gone, stalled or not itself makes a request raise.
UNREACHABLE = (aiohttp.ClientError, OSError)  # a TimeoutError is an OSError

POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 20.0
# Counted in tries and not in time, so that a trainer which blocks the event loop does not lose its servers.
TRIES = 3
_MAX_WARM = 256


class Connection:
    """A WebSocket, which plays one episode at a time."""

    def __init__(self, websocket: aiohttp.ClientWebSocketResponse) -> None:
        self._websocket = websocket

    async def ask(self, kind: str, data: object = None) -> tuple[str, dict[str, Any]]:
        """Gives the reply's type and data."""
        await self._websocket.send_str(json.dumps({"type": kind, "data": data}))
        message = await self._websocket.receive()
        if message.type != aiohttp.WSMsgType.TEXT:
            raise ConnectionError("the connection ended")
        reply = json.loads(message.data)
        return reply["type"], reply["data"]

    async def close(self) -> None:
        """Hangs up without the closing handshake, which a stalled server would never answer."""
        with contextlib.suppress(*UNREACHABLE):
            if (stream := self._websocket.get_extra_info("socket")) is not None:
                stream.shutdown(socket.SHUT_RDWR)
        await self._websocket.close()


class Node:
    def __init__(self, url: str, token: str | None) -> None:
        address = URL(url)
        if address.scheme not in ("http", "https") or not address.host:
            raise ValueError("a server's url has the form http://HOST:PORT")
        token = address.password or token
        self.url = str(address.with_user(None)).rstrip("/")
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=aiohttp.ClientTimeout(),
        )
        self._patience = _PATIENCE_SECONDS
        self.alive = True
        self.capacity = 1
        self.mine = 0  # the episodes of this client
        self.others = 0  # those of other clients, at the last poll
        self._warm: dict[str, None] = {}  # in order of last use
        self._idle: list[Connection] = []
        self._open: set[Connection] = set()

    async def greet(self) -> dict[str, Any]:
        """Gives the server's metadata, if it speaks this package's protocol."""
        try:
            metadata = await self._get("metadata")
            if metadata.get("name") != "tev":
                raise SetupError(f"{self.url} is not `tev serve`: {metadata.get('error', 'check the address')}")
            if (theirs := metadata.get("protocol", 0)) != PROTOCOL:
                remedy = program.INSTALL if theirs < PROTOCOL else "install runtime/python from the server's checkout"
                raise SetupError(f"{self.url} speaks protocol {theirs} and this package {PROTOCOL}: {remedy}")
            await self._poll()
        except UNREACHABLE as error:
            raise SetupError(
                f"no `tev serve` answers at {self.url} ({error}): start one, or check the address"
            ) from None
        return metadata

    async def _get(self, path: str) -> dict[str, Any]:
        async with self._http.get(f"{self.url}/{path}", timeout=aiohttp.ClientTimeout(self._patience)) as response:
            answer: dict[str, Any] = await response.json()
        if response.status == 401:
            raise SetupError(f"{self.url} needs its own token: pass token=, or set TEV_TOKEN as the server has it")
        return answer

    async def _poll(self) -> None:
        before = self.mine
        health = await self._get("health")
        self.alive, self.capacity = not health["draining"], health["capacity"]
        self.others = max(0, health["episodes"] - max(before, self.mine))

    async def watch(self) -> None:
        """Keeps the load fresh. Hangs up on a server that has gone silent, which ends its episodes."""
        failures = 0
        while True:
            await asyncio.sleep(POLL_SECONDS)
            failures = 0 if await self._answers() else failures + 1
            if failures >= TRIES:
                self.alive = False
                await self._hang_up()

    async def doubt(self) -> None:
        """After a request has failed, finds out whether the server is gone, or only that connection."""
        stale, self._idle = self._idle, []
        await asyncio.gather(*map(self.drop, stale))
        if self.alive and not await self._answers():
            self.alive = False

    async def _answers(self) -> bool:
        try:
            await self._poll()
        except (*UNREACHABLE, SetupError):
            return False
        return True

    def is_warm(self, task_id: str | None) -> bool:
        return task_id in self._warm

    def note_warm(self, task_id: str) -> None:
        self._warm.pop(task_id, None)
        self._warm[task_id] = None
        if len(self._warm) > _MAX_WARM:
            del self._warm[next(iter(self._warm))]

    async def connect(self) -> Connection:
        if self._idle:
            return self._idle.pop()
        opening = self._http.ws_connect(f"{self.url}/ws", max_msg_size=0)
        connection = Connection(await asyncio.wait_for(opening, self._patience))
        self._open.add(connection)
        return connection

    def keep(self, connection: Connection) -> None:
        """Takes back a connection that has no episode and awaits no reply."""
        self._idle.append(connection)

    async def drop(self, connection: Connection) -> None:
        self._open.discard(connection)
        await connection.close()

    async def _hang_up(self) -> None:
        self._idle.clear()
        await asyncio.gather(*(self.drop(connection) for connection in self._open))

    async def credit(self, lines: str, parameters: dict[str, str]) -> list[dict[str, Any]]:
        timeout = aiohttp.ClientTimeout(sock_connect=self._patience, sock_read=self._patience)
        body = io.BytesIO(lines.encode())
        async with self._http.post(f"{self.url}/credit", data=body, params=parameters, timeout=timeout) as response:
            text = await response.read()
        if response.status != 200:
            raise ValueError(json.loads(text)["error"])
        return [json.loads(line, parse_int=float) for line in text.splitlines()]

    async def close(self) -> None:
        self.alive = False
        await self._hang_up()
        await self._http.close()
