"""tau2-bench and tau-bench: an agent serves a simulated customer.

What the customer says differs from run to run, so a case's question is the task's scenario.
"""

import json
import re
from contextlib import suppress
from typing import Any

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.formats.base import Format, NotResults, Reading
from evalpress.formats.messages import read_calls, read_steps
from evalpress.formats.tools.common import add_openai_usage, read_as_homemade
from evalpress.formats.tools.node import Node, document, lines, require_json
from evalpress.formats.tools.trials import REWARD, add_trials, last_reply
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Result, Step, digest

_PLAIN_AGENTS = ("llm_agent", "tool-calling")
_FILE_NAME = re.compile(r"(tool-calling|act|react|few-shot)-(.+)-\d+\.\d+_range_")
_POLICY = re.compile(r"#\s*(\w+) agent policy", re.IGNORECASE)
_API_OUTPUT = "API output: "


def _is_tau2(source: Source) -> bool:
    top = document(source)
    return top["info"].has("agent_info", "user_info") and top.has("tasks")


def _is_simulation(source: Source) -> bool:
    return document(source).has("task_id", "termination_reason", "start_time", "trial")


def read_tau2(source: Source, reading: Reading) -> list[Draft]:
    if _is_simulation(source):
        raise NotResults("it is one simulation of a tau2 run", fix="Name the run's results.json.")
    top = document(source)
    info, agent = top["info"], top["info"]["agent_info"]
    simulations = top["simulations"].rows("simulation")
    if not simulations:
        for path in sorted((source.path.parent / "simulations").glob("*.json")):
            if (file := require_json(source.companion(path))) and _is_simulation(file):
                simulations.append(document(file))
    if not simulations:
        raise NotResults("it holds no simulations", fix="Keep simulations/ beside it.")
    reading.parts += [source, *source.companions]
    tasks = {task["id"].name: task for task in top["tasks"]}
    places = {task_id: place for place, task_id in enumerate(tasks)}
    simulations.sort(key=lambda one: (places.get(one["task_id"].name, 0), one["trial"].count or 0))
    kind = agent["implementation"].name
    draft = Draft(
        suite=info["environment_info"]["domain_name"].name,
        model=agent["llm"].name,
        variant=None if kind in _PLAIN_AGENTS else kind,
        started_at=reading.moment(top["timestamp"].value),
        metadata=info.pick("num_trials", "max_steps", "seed"),
    )
    draft.metadata |= agent["llm_args"].pick("temperature", "reasoning_effort")
    is_alone = info["user_info"]["implementation"].name == "dummy_user"
    if not is_alone and (user := info["user_info"]["llm"].name):
        draft.metadata["simulated_user"] = user
    trials = []
    for row in simulations:
        trials.append(_simulation(row, tasks.get(row["task_id"].name, Node()), is_alone))
    add_trials(draft, trials)
    planned = len(tasks) * (info["num_trials"].count or 1)
    if len(trials) < planned:
        draft.partial = True
        draft.notices.append(phrase("formats.fewer_trials", found=len(trials), of=planned))
    return [draft]


def _task_id(row: Node) -> str:
    if (task_id := row["task_id"].name) is None:
        raise UserError("a trial has no task_id", fix="Export it again.")
    return task_id


def _simulation(row: Node, task: Node, is_alone: bool) -> Result:
    said = [one for message in row["messages"] for one in message["tool_messages"] or [message]]
    steps = read_steps([one.value for one in said if one.has()] or _from_ticks(row["ticks"]))
    replies = [message for message in said if message["role"].text == "assistant"]
    for step, reply in zip((s for s in steps if s.role == "assistant"), replies, strict=False):
        step.input_tokens = reply["usage"]["prompt_tokens"].count
        step.output_tokens = reply["usage"]["completion_tokens"].count
        step.cost = reply["cost"].amount or None
    criteria = task["evaluation_criteria"]
    result = Result(
        id=_task_id(row),
        name=None if _task_id(row).isdecimal() else _task_id(row),
        input=(task["ticket"].text if is_alone else None) or _scenario(task["user_scenario"]),
        expected=_expected(criteria["actions"], criteria["communicate_info"], is_alone),
        output=last_reply(steps),
        steps=steps,
        stop_reason=row["termination_reason"].name,
        latency_ms=row["duration"].seconds_as_ms,
        cost=row["agent_cost"].amount,
        checker=digest(criteria.pick("env_assertions", "nl_assertions", "reward_basis"))[:12],
    )
    add_openai_usage(result, [reply["usage"] for reply in replies])
    if result.stop_reason == "infrastructure_error":
        result.status, result.error = "error", row["info"]["error"].text or result.stop_reason
    elif (reward := row["reward_info"]["reward"].number) is not None:
        result.metrics[REWARD] = reward
        result.checks = _checks(row["reward_info"], criteria)
    return result


def _from_ticks(ticks: Node) -> list[dict[str, Any]]:
    """Return a voice call as messages. Each tick holds a piece of what either side said."""
    messages: list[dict[str, Any]] = []
    speaking: dict[str, dict[str, Any]] = {}
    for tick in ticks:
        for side, role in (("user", "user"), ("agent", "assistant")):
            if piece := tick[f"{side}_chunk"]["content"].text:
                if role not in speaking:
                    speaking[role] = {"role": role, "content": ""}
                    messages.append(speaking[role])
                speaking[role]["content"] += piece
            else:
                speaking.pop(role, None)
            if calls := tick[f"{side}_tool_calls"]:
                messages.append({"role": role, "tool_calls": calls.value})
            messages += [one.value for one in tick[f"{side}_tool_results"] if one.has()]
    return messages


def _scenario(scenario: Node) -> str | None:
    given = scenario["instructions"]
    keys = ("reason_for_call", "known_info", "unknown_info", "task_instructions")
    parts = [given[key] for key in keys] if given.has() else [given]
    return (
        "\n\n".join(text for part in (*parts, scenario["persona"]) if (text := part.name)) or None
    )


def _call_text(name: Node, arguments: Node) -> str:
    written = (
        f"{key}={json.dumps(one.value, ensure_ascii=False)}"
        for key, one in arguments.fields.items()
    )
    return f"{name.name}({', '.join(written)})"


def _expected(actions: Node, to_say: Node, is_alone: bool = False) -> str | None:
    """Return the actions, a line each. An agent with no customer does the customer's too."""
    found = []
    for action in actions:
        by = "user: " if action["requestor"].text == "user" and not is_alone else ""
        found.append(by + _call_text(action["name"], action["arguments"] or action["kwargs"]))
    return "\n".join([*found, *to_say.texts]) or None


def _checks(info: Node, criteria: Node) -> list[Check]:
    """Return the checks that count towards the reward. tau2 records others beside them."""
    basis = (info["reward_basis"] or criteria["reward_basis"]).texts
    checks = []
    if "DB" in basis and info["db_check"]:
        passed = info["db_check"]["db_match"].flag
        checks.append(Check(label=phrase("formats.database"), passed=passed))
    if "ENV_ASSERTION" in basis:
        for one in info["env_assertions"]:
            label = _call_text(one["env_assertion"]["func_name"], one["env_assertion"]["arguments"])
            checks.append(Check(label=label, passed=one["met"].flag))
    if "ACTION" in basis:
        for one in info["action_checks"]:
            label = _call_text(one["action"]["name"], one["action"]["arguments"])
            checks.append(Check(label=label, passed=one["action_match"].flag))
    if "NL_ASSERTION" in basis:
        for one in info["nl_assertions"]:
            label, reason = one["nl_assertion"].text or "?", one["justification"].text
            checks.append(Check(label=label, passed=one["met"].flag, message=reason))
    if "COMMUNICATE" in basis:
        for one in info["communicate_checks"]:
            checks.append(_says(one["info"].text, one["met"]))
    return checks


def _says(text: str | None, met: Node) -> Check:
    return Check(label=phrase("formats.says", text=text), passed=met.flag)


def _is_tau(source: Source) -> bool:
    return lines(source)[0].has("task_id", "reward", "info", "traj")


def read_tau(source: Source, reading: Reading) -> list[Draft]:
    if reading.mapping:
        return read_as_homemade(source, reading)
    reading.parts.append(source)
    rows = lines(source).rows("trial")
    rows.sort(key=lambda row: (row["task_id"].count or 0, row["trial"].count or 0))
    draft = Draft()
    if named := _FILE_NAME.match(source.name):
        draft.model = named[2]
        if named[1] not in _PLAIN_AGENTS:
            draft.variant = named[1]
    for row in rows:  # only the agent's policy says which domain this is
        if policy := _POLICY.search((row["traj"][0]["content"].text or "")[:200]):
            draft.suite = f"tau-bench-{policy[1].lower()}"
            break
    add_trials(draft, [_trial(row) for row in rows])
    return [draft]


def _trial(row: Node) -> Result:
    info = row["info"]
    steps = read_steps([message.value for message in row["traj"] if message.has()])
    steps = _with_written_calls(steps)
    result = Result(
        id=_task_id(row),
        input=info["task"]["instruction"].text,
        expected=_expected(info["task"]["actions"], info["task"]["outputs"]),
        output=last_reply(steps),
        steps=steps,
    )
    if info.has("error"):  # its traceback is full of local paths
        result.status, result.error = "error", info["error"].text or "error"
    elif (reward := row["reward"].number) is not None:
        result.metrics[REWARD] = reward
        graded = info["reward_info"]["info"]
        if graded.has("r_actions"):
            passed = graded["r_actions"].number == 1
            result.checks.append(Check(label=phrase("formats.database"), passed=passed))
        result.checks += [_says(text, met) for text, met in graded["outputs"].fields.items()]
    return result


def _with_written_calls(steps: list[Step]) -> list[Step]:
    """The ReAct agent writes a call after `Action:`, and is given its output as the user's."""
    kept: list[Step] = []
    for step in steps:
        text = step.text or ""
        if step.role == "user" and text.startswith(_API_OUTPUT) and kept:
            with suppress(ValueError, RecursionError):
                action = json.loads((kept[-1].text or "").rpartition("Action:")[2])
                if Node(action).has("name"):
                    kept[-1].calls = read_calls([action | {"result": text[len(_API_OUTPUT) :]}])
                    continue
        kept.append(step)
    return kept


TAU2 = Format(
    "tau2", lambda source: _is_tau2(source) or _is_simulation(source), read_tau2, _is_simulation
)
TAU_BENCH = Format("tau-bench", _is_tau, read_tau, uses_map=True)
