"""Tev in `verifiers`, which trains on one number a rollout: the return. With this folder on PYTHONPATH:

vf-eval tev_verifiers --env.taskset.dataset out/demo --model MODEL --no-push
"""

import json
from collections.abc import Iterator
from typing import Any

import openai
import tev
import verifiers.v1 as vf
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

__all__ = ["TevTaskset", "TevEnv", "TevHarness"]

servers: dict[str, tev.AsyncEnv] = {}  # by dataset, since a harness holds no state


class TevConfig(vf.TasksetConfig):
    dataset: str = "out/demo"
    split: str | None = None
    sandbox: str = "auto"


class TevData(vf.TaskData):
    dataset: str


class TevTask(vf.Task[TevData]):
    pass


class TevTaskset(vf.Taskset[TevTask, TevConfig]):
    def load(self) -> Iterator[TevTask]:
        for row in tev.load(self.config.dataset, self.config.split):
            system, user = (message["content"] for message in row["messages"])
            data = {"id": row["ground_truth"], "system_prompt": system, "prompt": user, "dataset": self.config.dataset}
            yield TevTask(TevData.model_validate(data), self.config.task)


class TevEnvConfig(vf.EnvConfig):
    # Commands run in Tev's sandbox, so verifiers need not rent one.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class TevEnv(vf.Env[TevEnvConfig]):
    async def start(self) -> None:
        config = self.taskset.config
        self.server = servers[config.dataset] = tev.AsyncEnv(config.dataset, flags={"sandbox": config.sandbox})
        await self.server.start()

    async def stop(self) -> None:
        await self.server.close()

    async def run(self, task: vf.Task[Any], agents: vf.Agents) -> None:
        await agents.agent.run(task)


class TevHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace[Any],
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: Any,
    ) -> vf.ProgramResult:
        """An InfraError leaves the trace failed, with no reward."""
        env = servers[data.dataset]
        tools: Any = env.tools
        messages: list[Any] = [{"role": "system", "content": data.system_prompt}]
        messages.append({"role": "user", "content": data.prompt})
        async with await env.reset(data.id) as episode, openai.AsyncOpenAI(base_url=endpoint, api_key=secret) as model:
            while not episode.done:
                try:
                    reply = await model.chat.completions.create(model=ctx.model, messages=messages, tools=tools)
                except openai.APIStatusError as error:
                    if trace.stop_condition or is_context_overflow(error):
                        break  # out of turns or tokens, so the work is graded as it stands
                    raise
                message = reply.choices[0].message
                messages.append(message.model_dump(exclude_none=True))
                if not message.tool_calls:
                    break
                for call in message.tool_calls:
                    if not episode.done:
                        messages.append({"role": "tool", "tool_call_id": call.id, "content": await run(episode, call)})
            rollout = await episode.finish()
        assert rollout.total is not None
        trace.record_reward("return", rollout.total)
        trace.record_metrics({"passed": rollout.passed, "potential": rollout.potential})
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


async def run(episode: tev.AsyncEpisode, call: Any) -> str:
    try:
        return (await episode.step(json.loads(call.function.arguments)["command"])).outputs[0]
    except json.JSONDecodeError, KeyError, TypeError:
        return '(not run: the tool takes one string, "command")'
