"""An episode, in which a turn is one assistant message."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tev.dataset import Message
from tev.errors import InfraError
from tev.node import UNREACHABLE, Connection, Node
from tev.rollout import Rollout, Turn


class AsyncEpisode:
    """Holds a sandbox until it is done or closed. It serves one call at a time."""

    def __init__(self, node: Node, connection: Connection, reset: dict[str, Any], on_end: Callable[[], None]) -> None:
        self.task_id: str = reset["metadata"]["task_id"]
        self.episode_id: str = reset["metadata"]["episode_id"]
        self.url = node.url
        self.messages: list[Message] = [
            {"role": "system", "content": reset["observation"]["system"]},
            {"role": "user", "content": reset["observation"]["instruction"]},
        ]
        self._node, self._connection, self._on_end = node, connection, on_end
        self._turns: list[Turn] = []
        self._rollout: Rollout | None = None
        self._held = True

    @property
    def done(self) -> bool:
        return not self._held

    async def act(self, commands: Sequence[str]) -> Turn:
        """Plays an assistant message. Commands after one that ends the episode are not run, and have no output."""
        if isinstance(commands, str) or not all(isinstance(command, str) for command in commands):
            raise TypeError("act() takes a list of strings; step() takes one")
        if self.done:
            raise ValueError("the episode has ended: reset to start another")
        outputs, reward, ended = [], 0.0, False
        for command in commands:
            step = await self._ask("step", {"command": command})
            outputs.append(step["observation"]["output"])
            reward += step["reward"]
            if ended := step["done"]:
                break
        turn = Turn(tuple(commands[: len(outputs)]), tuple(outputs), reward, ended)
        self._turns.append(turn)
        if ended:
            await self._conclude()
        return turn

    async def step(self, command: str) -> Turn:
        """Plays a message of one command."""
        return await self.act([command])

    async def finish(self) -> Rollout:
        """Gives the rollout. A running episode is verified as it stands, and its last turn gets what that adds."""
        if not self.done:
            owed = (await self._ask("step", {"end": True}))["reward"]
            if self._turns:
                self._turns[-1] = replace(self._turns[-1], reward=self._turns[-1].reward + owed, done=True)
            await self._conclude()
        if self._rollout is None:
            raise ValueError("the episode was closed or interrupted before it was finished")
        if self._rollout.total is None:
            raise InfraError(self._rollout.error, self.task_id, self.episode_id)
        return self._rollout

    async def close(self) -> None:
        """Frees the sandbox. The server verifies and records a running episode as abandoned."""
        if self._held:
            self._release()
            await self._node.drop(self._connection)

    async def _conclude(self) -> None:
        state = await self._ask("state")
        self._rollout = Rollout(
            task_id=self.task_id,
            episode_id=self.episode_id,
            end=state["end"],
            passed=state["passed"],
            potential=float(state["potential"]),
            total=float(state["return"]),
            turns=tuple(self._turns),
            grading_seconds=float(state["grading_seconds"]),
            nodes=state["nodes"],
            checks=state.get("checks", {}),
        )
        self._node.keep(self._connection)
        self._release()

    def _release(self) -> None:
        self._held = False
        self._on_end()

    async def _ask(self, request: str, data: object = None) -> dict[str, Any]:
        try:
            kind, reply = await self._connection.ask(request, data)
        except UNREACHABLE as error:
            kind, reply = "error", {"code": "INFRA_ERROR", "message": f"lost {self.url}: {error}"}
        except BaseException:
            await self.close()  # the reply that is on its way would answer the next request
            raise
        if kind != "error":
            return reply
        if reply["code"] == "VALIDATION_ERROR":
            # The model wrote this command, so it must not be able to get the rollout dropped with it.
            return {"observation": {"output": f"(not run: {reply['message']})"}, "reward": 0.0, "done": False}
        lost = InfraError(reply["message"], self.task_id, self.episode_id)
        self._rollout = lost.rollout
        await self.close()
        raise lost

    async def __aenter__(self) -> AsyncEpisode:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
