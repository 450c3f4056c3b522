import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tev
from playing import LOCAL, OTHER_TASK, SUBMIT, TASK, wait_until
from pytest import approx


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "records.jsonl"


@pytest.fixture(scope="module")
def env(orders, records):
    with tev.Env(orders, flags={**LOCAL, "record": records, "record_outputs": True}) as env:
        yield env


def play(env, *messages):
    with env.reset(TASK) as episode:
        for commands in messages:
            episode.act(commands)
        return episode.finish()


def rewards(rollout):
    return [turn.reward for turn in rollout.turns]


def test_rows_are_the_prompts_that_the_server_gives(env, orders):
    rows = tev.load(orders)
    assert [row["ground_truth"] for row in rows] == [TASK, OTHER_TASK]
    assert [row["ground_truth"] for row in tev.load(orders, "test")] == ["orders-unit-9"]
    with env.reset(seed=1) as episode:
        assert (episode.task_id, episode.messages) == (OTHER_TASK, rows[1]["messages"])
    assert [tool["function"]["name"] for tool in env.tools] == rows[0]["tools"]
    assert env.tools[0]["function"]["parameters"]["required"] == ["command"]


def test_a_turn_is_a_message_with_any_number_of_commands(env, answers):
    rollout = play(env, answers[:2], [], [answers[2], SUBMIT, "rm output/*"])
    assert (rollout.end, rollout.passed, rollout.total, rollout.potential) == ("submitted", True, 1.25, 1)
    assert rewards(rollout) == approx([0.2, 0, 1.05])
    assert rollout.turns[2].commands == (answers[2], SUBMIT)
    assert [(len(turn.outputs), turn.done) for turn in rollout.turns] == [(2, False), (0, False), (2, True)]


def test_the_verdict_on_a_rollout_that_is_cut_short_goes_to_its_last_message(env, answers):
    rollout = play(env, answers, [])
    assert (rollout.end, rollout.passed) == ("abandoned", True)
    assert rewards(rollout) == approx([0.25, 1])


def test_credit_lands_on_the_tokens_of_each_message(env, answers):
    lost = tev.InfraError("gone").rollout
    group = [play(env, answers, [SUBMIT]), lost, play(env, [answers[0]], [], ["ls"])]
    [credit, flat] = env.credit([group, [group[0], group[0]]])
    # The returns to go are 1.25, 1 and 0.125, 0, 0.
    assert credit == tev.Credit(True, [approx([0.5625, 0.5]), None, approx([-0.5625, -0.5, 0])])
    assert not flat.informative and all(type(value) is float for value in flat.advantages[0])
    assert tev.scatter(credit.advantages[0], [(1, 3), (4, 9)], 6) == approx([0, 0.5625, 0.5625, 0, 0.5, 0.5])
    with pytest.raises(ValueError, match="infra_error"):
        tev.scatter(credit.advantages[1], [], 6)


def test_credit_is_that_of_the_command_on_the_records(env, answers, records, tev_program):
    group = [play(env, *[[command] for command in commands]) for commands in ([*answers, SUBMIT], ["ls", "ls", "ls"])]
    recorded = {record["episode_id"]: record for record in map(json.loads, records.read_text().splitlines())}
    line = json.dumps({"rollouts": [recorded[rollout.episode_id] for rollout in group]})
    for estimator in ("pprs", "grpo"):
        command = [tev_program, "credit", f"--estimator={estimator}", "--repeat-penalty=0.05", "--repeat-cap=0.08"]
        wanted = json.loads(subprocess.check_output(command, input=line, text=True))
        assert env.credit([group], estimator=estimator, repeat_penalty=0.05, repeat_cap=0.08) == [tev.Credit(**wanted)]
    with pytest.raises(ValueError, match="pprs"):
        env.credit([group], estimator="ppo")


def test_a_rollout_with_no_message_has_credit_too(env):
    assert env.credit([[play(env)], []]) == [tev.Credit(False, [[]]), tev.Credit(False, [])]


@pytest.mark.parametrize("command", ["", "a\0b", "echo \ud800", "#" * (17 << 20)], ids=["empty", "nul", "half", "huge"])
def test_no_command_costs_a_rollout(env, answers, command):
    rollout = play(env, [answers[0]], [command], [SUBMIT])
    assert (rollout.end, rollout.total) == ("submitted", approx(0.125))
    assert env.credit([[rollout]], repeat_penalty=0.05)[0].advantages == [[0, 0, 0]]


def test_a_callers_mistakes_are_named(env):
    with pytest.raises(ValueError, match="orders-unit-77"):
        env.reset("orders-unit-77")
    with env.reset(TASK) as episode:
        with pytest.raises(TypeError, match="list of strings"):
            episode.act("ls")
        episode.step(SUBMIT)
        with pytest.raises(ValueError, match="has ended"):
            episode.step("ls")


def test_a_closed_episode_is_verified_as_abandoned(env, answers, records):
    with env.reset(TASK, episode_id="left") as episode:
        episode.step(answers[0])
    wait_until(lambda: '"left"' in records.read_text())
    [record] = [json.loads(line) for line in records.read_text().splitlines() if '"left"' in line]
    assert (record["end"], record["return"]) == ("abandoned", 0.125)


def test_threads_share_an_environment_and_queue_for_its_places(orders, answers):
    with tev.Env(orders, flags={**LOCAL, "max-episodes": 2}) as env, ThreadPoolExecutor(8) as threads:
        totals = threads.map(lambda count: play(env, answers[:count]).total, [0, 1, 2, 3] * 2)
        assert list(totals) == approx([0, 0.125, 0.2, 1.25] * 2)
    with pytest.raises(ValueError, match="closed"):
        env.reset()


def test_a_cancelled_step_frees_its_place_and_answers_no_other(orders):
    async def main():
        async with tev.AsyncEnv(orders, flags={**LOCAL, "max-episodes": 1}) as env:
            episode = await env.reset()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(episode.step("sleep 100; echo old"), 0.05)
            with pytest.raises(ValueError, match="interrupted"):
                await episode.finish()
            assert (await (await env.reset()).step("echo new")).outputs == ("new\n\n(exit_code=0)",)

    asyncio.run(main())


def test_the_example_of_the_docs(orders):
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    code = page.split("```python")[1].split("```")[0].replace('"out/demo"', repr(str(orders)))
    exec(code, names := {})
    assert [rollout.end for rollout in names["group"]] == ["abandoned"] * 2
    assert [len(turns) for turns in names["credit"].advantages] == [1, 1]


def test_the_servers_log_is_kept_on_request(orders, tmp_path):
    with tev.Env(orders, flags=LOCAL, log=tmp_path / "new/server.log") as env:
        rollout = play(env, [SUBMIT])
    assert rollout.episode_id in (tmp_path / "new/server.log").read_text()


def test_scatter():
    assert tev.scatter([1.0, 2.0, 3.0], [(0, 1), (1, 1), (2, 4)], 5) == [1, 0, 3, 3, 0]
    assert tev.scatter([1.0, 2.0], [(1, 4), (6, 8)], 3) == [0, 1, 1]
    with pytest.raises(ValueError, match="2 spans for 1 turns"):
        tev.scatter([1.0], [(0, 1), (2, 3)], 3)
    for spans in ([(0, 2), (1, 3)], [(-1, 1), (2, 3)], [(0, 1), (3, 2)]):
        with pytest.raises(ValueError, match="span"):
            tev.scatter([1.0, 2.0], spans, 3)
