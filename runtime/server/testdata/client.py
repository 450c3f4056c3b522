"""Plays episodes with OpenEnv's own client, and ends by stopping the server.

python3 client.py URL TOKEN SERVER_PID < the right commands, as JSON
"""

import asyncio
import json
import math
import os
import signal
import sys
from collections.abc import Awaitable
from typing import Any

import requests
from openenv.core import GenericEnvClient  # type: ignore[import-untyped]

URL, TOKEN, SERVER = sys.argv[1], sys.argv[2], int(sys.argv[3])
AUTH = {"Authorization": f"Bearer {TOKEN}"}
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
RIGHT: list[str] = json.load(sys.stdin)


def connect(**options: float) -> Any:
    return GenericEnvClient(base_url=URL, headers=AUTH, **options)


async def fails(call: Awaitable[object], kind: type[Exception], text: str) -> None:
    try:
        result = await call
    except kind as error:
        if text in str(error):
            return
        raise
    raise AssertionError(f"wanted {text}, got {result}")


def blocking_episode() -> None:
    url = URL.replace("//", f"//tev:{TOKEN}@")
    with GenericEnvClient(base_url=url).sync() as env:
        start = env.reset(seed=0)
        assert "output/orders.csv" in start.observation["instruction"], start
        steps = [env.step({"command": command}) for command in [*RIGHT, SUBMIT]]
        assert [round(s.reward, 9) for s in steps] == [0.125, 0.075, 0.05, 1], steps
        assert [s.done for s in steps] == [False, False, False, True], steps
        assert all(list(s.observation) == ["output"] for s in steps), steps
        assert env.state()["return"] == 1.25


async def unsubmitted(stages: int) -> Any:
    async with connect() as env:
        await env.reset(task_id="orders-unit-1", reward="last")
        for command in ["ls", *RIGHT[:stages]]:
            assert (await env.step({"command": command})).reward == 0
        await fails(env.step({"cmd": "ls"}), RuntimeError, "VALIDATION_ERROR")
        last = await env.step({"end": True})
        assert last.done, last
        assert math.isclose(last.reward, [0, 0.125, 0.2, 1.25][stages]), last
        return await env.state()


async def group() -> None:
    states = await asyncio.gather(*map(unsubmitted, range(4)))
    credit = requests.post(f"{URL}/credit", json={"rollouts": states}, headers=AUTH)
    assert math.isclose(credit.json()["advantages"][3][0], 1.25 - 1.575 / 4), credit


async def slow_commands() -> None:
    pings = {"websocket_ping_interval_s": 0.1, "websocket_ping_timeout_s": 2}
    async with connect(**pings) as env:
        await env.reset(seed=0)
        assert (await env.step({"command": f"sleep 3; {RIGHT[0]}"})).reward == 0.125

    async with connect(message_timeout_s=3) as env:
        await env.reset(seed=0, episode_id="slow")
        await env.step({"command": RIGHT[0]})
        await fails(env.step({"command": "sleep 100"}), asyncio.TimeoutError, "")
        url = f"{URL}/episodes/slow"
        while (verdict := requests.get(url, headers=AUTH)).status_code == 202:
            await asyncio.sleep(0.01)
        assert verdict.json()["return"] == 0.125, verdict.text


async def refusals() -> None:
    await fails(GenericEnvClient(base_url=URL).connect(), ConnectionError, "401")
    envs = [await connect().connect() for _ in range(5)]
    for env in envs[:4]:
        await env.reset()
    await fails(envs[4].reset(), RuntimeError, "CAPACITY_REACHED")
    asyncio.get_running_loop().call_later(0.2, os.kill, SERVER, signal.SIGTERM)
    await fails(envs[0].step({"command": "sleep 100"}), RuntimeError, "INFRA_ERROR")
    assert (await envs[0].state())["return"] is None
    for env in envs:
        await env.close()


blocking_episode()
for scenario in group, slow_commands, refusals:
    asyncio.run(scenario())
