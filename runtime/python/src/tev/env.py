"""Episodes and credit from any number of servers, wherever they run."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from tev.credit import Credit, encode_group
from tev.dataset import StrPath, verify
from tev.episode import AsyncEpisode
from tev.errors import InfraError, SetupError
from tev.node import TRIES, UNREACHABLE, Node
from tev.placement import Placement
from tev.rollout import Rollout
from tev.server import Flags, Server


class AsyncEnv:
    """Use it with `async with`, or between `start` and `close`, in one event loop.

    With `dataset` alone it starts a server here, and with `ray` one on each node of the Ray cluster; `flags` go to
    them. With `url` it reaches running ones, which must serve `dataset` if that is given too.
    """

    def __init__(
        self,
        dataset: StrPath | None = None,
        *,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        ray: bool = False,
        flags: Flags | None = None,
        log: StrPath | None = None,
    ) -> None:
        self._urls = [url] if isinstance(url, str) else list(url or [])
        if self._urls and (ray or flags or log):
            raise ValueError("ray, flags and log are for servers that are started here, so they cannot go with url")
        if not self._urls and dataset is None:
            raise ValueError("give a dataset to serve, or the url of a running server")
        self._dataset, self._token, self._ray, self._flags, self._log = dataset, token, ray, flags, log
        self._nodes: list[Node] = []
        self._placement = Placement(self._nodes)
        self._cleanup = AsyncExitStack()
        self.tools: list[dict[str, Any]] = []
        """The tool definitions for a chat template, in OpenAI's form."""

    @property
    def urls(self) -> list[str]:
        """Those of the servers that take episodes now."""
        return [node.url for node in self._nodes if node.alive]

    async def start(self) -> AsyncEnv:
        """Raises SetupError unless every server is ready for a rollout."""
        try:
            token = self._token or os.environ.get("TEV_TOKEN", "").strip()
            for url in await self._addresses():
                self._nodes.append(node := Node(url, token))
                self._cleanup.push_async_callback(node.close)
            greetings = [await node.greet() for node in self._nodes]
            await self._check_datasets([greeting["manifest_sha256"] for greeting in greetings])
        except BaseException:
            await self.close()
            raise
        self.tools = greetings[0]["tools"]
        for node in self._nodes:
            self._cleanup.callback(asyncio.create_task(node.watch()).cancel)
        return self

    async def _addresses(self) -> list[str]:
        if self._urls or self._dataset is None:
            return self._urls
        if self._ray:
            from tev.cluster import Cluster

            cluster = await asyncio.to_thread(Cluster, self._dataset, self._flags, log=self._log)
            self._cleanup.push_async_callback(asyncio.to_thread, cluster.close)
            return cluster.urls
        server = await asyncio.to_thread(Server, self._dataset, self._flags, log=self._log)
        self._cleanup.push_async_callback(asyncio.to_thread, server.close)
        return [server.url]

    async def _check_datasets(self, digests: list[str]) -> None:
        """A task's id names other tasks in other datasets, so a prompt could be graded as the wrong task."""
        source, wanted = self._nodes[0].url, digests[0]
        if self._dataset is not None and self._urls:
            source, wanted = os.fspath(self._dataset), await asyncio.to_thread(verify, self._dataset)
        for node, digest in zip(self._nodes, digests):
            if digest != wanted:
                raise SetupError(
                    f"{node.url} serves dataset {digest:.12}, but {source} has {wanted:.12}: give them the same copy"
                )

    async def reset(
        self,
        task_id: str | None = None,
        *,
        seed: int | None = None,
        split: str | None = None,
        episode_id: str | None = None,
    ) -> AsyncEpisode:
        """Starts an episode, waiting while every server is full. Without a task, the server picks one."""
        self._check_started()
        request = {"task_id": task_id, "seed": seed, "split": split, "episode_id": episode_id}
        failures = 0
        while True:
            node = await self._placement.take(task_id)
            episode = None
            try:
                episode = await self._reset_on(node, request)
            except UNREACHABLE as error:
                failures += 1
                if failures >= TRIES * len(self._nodes):
                    raise InfraError(f"cannot start an episode on {node.url}: {error}", task_id or "") from None
                await node.doubt()
            finally:
                if episode is None:
                    self._placement.give_back(node)
            if episode is not None:
                return episode

    async def _reset_on(self, node: Node, request: dict[str, Any]) -> AsyncEpisode | None:
        connection = await node.connect()
        try:
            kind, reply = await connection.ask("reset", request)
        except BaseException:
            await node.drop(connection)
            raise
        if kind != "error":
            return AsyncEpisode(node, connection, reply, partial(self._placement.give_back, node))
        node.keep(connection)
        if reply["code"] == "CAPACITY_REACHED":
            node.others = node.capacity  # until the next poll
            return None
        if reply["code"] == "VALIDATION_ERROR":
            raise ValueError(reply["message"])
        raise InfraError(reply["message"], request["task_id"] or "")

    async def credit(
        self,
        groups: Sequence[Sequence[Rollout]],
        *,
        estimator: str | None = None,
        repeat_penalty: float | None = None,
        repeat_cap: float | None = None,
    ) -> list[Credit]:
        """Gives each group's credit. The options and their defaults are those of `tev credit`."""
        self._check_started()
        options = {"estimator": estimator, "repeat_penalty": repeat_penalty, "repeat_cap": repeat_cap}
        parameters = {name: str(value) for name, value in options.items() if value is not None}
        lines = "\n".join(encode_group(group, with_text=bool(repeat_penalty)) for group in groups)
        for node in sorted(self._nodes, key=lambda node: not node.alive) * TRIES:
            with suppress(*UNREACHABLE):
                return [Credit(c["informative"], c["advantages"]) for c in await node.credit(lines, parameters)]
        raise InfraError("no server is left to give credit")

    def _check_started(self) -> None:
        if not self._nodes:
            raise ValueError("the environment is not running: use `async with`, or await start()")

    async def close(self) -> None:
        """Ends running episodes, and stops the servers that were started here."""
        await self._cleanup.aclose()
        self._nodes.clear()

    async def __aenter__(self) -> AsyncEnv:
        return await self.start()

    async def __aexit__(self, *_: object) -> None:
        await self.close()
