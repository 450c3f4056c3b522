"""The environment for code with no event loop. It is the async one, run on a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine, Sequence
from typing import Any

from tev.credit import Credit
from tev.dataset import StrPath
from tev.env import AsyncEnv
from tev.episode import AsyncEpisode
from tev.rollout import Rollout, Turn
from tev.server import Flags


def _wait[T](loop: asyncio.AbstractEventLoop, call: Coroutine[Any, Any, T]) -> T:
    if loop.is_closed():
        call.close()
        raise ValueError("the environment is closed")
    future = asyncio.run_coroutine_threadsafe(call, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C


class Episode:
    """An `AsyncEpisode` whose calls block."""

    def __init__(self, loop: asyncio.AbstractEventLoop, episode: AsyncEpisode) -> None:
        self._loop, self._episode = loop, episode
        self.task_id, self.episode_id, self.url = episode.task_id, episode.episode_id, episode.url
        self.messages = episode.messages

    @property
    def done(self) -> bool:
        return self._episode.done

    def act(self, commands: Sequence[str]) -> Turn:
        return _wait(self._loop, self._episode.act(commands))

    def step(self, command: str) -> Turn:
        return self.act([command])

    def finish(self) -> Rollout:
        return _wait(self._loop, self._episode.finish())

    def close(self) -> None:
        if not self._loop.is_closed():
            _wait(self._loop, self._episode.close())

    def __enter__(self) -> Episode:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Env:
    """An `AsyncEnv` that has started, and whose calls block. Threads may share it."""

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
        self._env = AsyncEnv(dataset, url=url, token=token, ray=ray, flags=flags, log=log)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="tev", daemon=True)
        self._thread.start()
        try:
            self.tools = _wait(self._loop, self._env.start()).tools
        except BaseException:
            self.close()
            raise

    def reset(
        self,
        task_id: str | None = None,
        *,
        seed: int | None = None,
        split: str | None = None,
        episode_id: str | None = None,
    ) -> Episode:
        reset = self._env.reset(task_id, seed=seed, split=split, episode_id=episode_id)
        return Episode(self._loop, _wait(self._loop, reset))

    def credit(
        self,
        groups: Sequence[Sequence[Rollout]],
        *,
        estimator: str | None = None,
        repeat_penalty: float | None = None,
        repeat_cap: float | None = None,
    ) -> list[Credit]:
        call = self._env.credit(groups, estimator=estimator, repeat_penalty=repeat_penalty, repeat_cap=repeat_cap)
        return _wait(self._loop, call)

    def close(self) -> None:
        if self._loop.is_closed():
            return
        _wait(self._loop, self._shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut_down(self) -> None:
        await self._env.close()
        # Other threads may still be in a call, which would never return once the loop has stopped.
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)

    def __enter__(self) -> Env:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
