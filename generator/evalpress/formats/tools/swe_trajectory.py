"""The trajectories of mini-swe-agent and SWE-agent."""

import json
import re
from contextlib import suppress

from evalpress.files.source import Source
from evalpress.formats.messages import read_parts, read_steps, set_result
from evalpress.formats.tools.common import add_openai_usage, set_tokens
from evalpress.formats.tools.node import Node, document, total_count
from evalpress.formats.tools.trials import task_of
from evalpress.schema import Result, Step, ToolCall

_COMMAND = re.compile(r"```(?:mswea_bash_command|bash)[ \t]*\n(.*?)\n```", re.DOTALL)
# Where the agents' own templates put the issue.
_ISSUE_MARKS = (
    ("Consider the following PR description:", "</pr_description>"),
    ("<pr_description>", "</pr_description>"),
    ("\nISSUE:\n", "\nINSTRUCTIONS:"),
)


def is_trajectory(source: Source) -> bool:
    top = document(source)
    if source.name.endswith(".traj.json") and top[0].has("role", "content"):
        return True  # mini-swe-agent's first releases wrote only the messages
    if top["trajectory_format"].keyword.startswith("mini"):
        return top.has("messages")
    return top.has("trajectory", "history", "info") and top["trajectory"].is_list


def model_of(top: Node) -> str | None:
    config = top["replay_config"]
    if isinstance(config.value, str):
        with suppress(ValueError, RecursionError):
            config = Node(json.loads(config.value))
    return (top["info"]["config"]["model"]["model_name"] or config["agent"]["model"]["name"]).name


def start_of(top: Node) -> Node:
    for message in top["messages"]:
        if when := message["extra"]["timestamp"] or message["extra"]["response"]["created"]:
            return when
    return Node()


def add_trajectory(result: Result, top: Node) -> None:
    """Fill in the issue, the steps and the usage, and the patch if the result has none."""
    info, stats = top["info"], top["info"]["model_stats"]
    if top.has("trajectory"):
        result.steps = _swe_agent_steps(top)
        set_tokens(result, stats["tokens_sent"].count, stats["tokens_received"].count)
    else:
        messages = list(top["messages"] or top)
        result.steps = _mini_steps(messages)
        _add_mini_usage(result, [_usage(message) for message in messages])
    result.tool_calls = result.calls_in_steps()
    result.cost = stats["instance_cost"].amount or None  # 0 stands for a model with no known price
    result.stop_reason = info["exit_status"].name
    if result.output is None:
        result.output = info["submission"].text
    if task := task_of(result.steps):
        result.input, result.attachments = _issue(task.text or ""), task.media


def _issue(prompt: str) -> str:
    for opening, closing in _ISSUE_MARKS:
        issue, closed, _ = prompt.partition(opening)[2].rpartition(closing)
        if closed:
            return issue.strip()
    return prompt


def _swe_agent_steps(top: Node) -> list[Step]:
    """`history` has the prompt. The rest of it repeats `trajectory`, and may be shortened."""
    steps = []
    for message in top["history"]:
        if message["is_demo"].flag:
            continue
        if message["role"].text not in ("system", "user"):
            break
        steps += read_steps([message.pick("role", "content")])
    for row in top["trajectory"].rows("step"):
        step = Step(role="assistant", parts=read_parts(row["thought"].value or None))
        if action := row["action"].name:
            call = ToolCall(name=action.split()[0], arguments={"command": action})
            call.result = row["observation"].text
            call.latency_ms = row["execution_time"].seconds_as_ms
            step.calls.append(call)
        steps.append(step)
    return steps


def _mini_steps(messages: list[Node]) -> list[Step]:
    steps: list[Step] = []
    waiting: list[ToolCall] = []
    for message in messages:
        role, extra = message["role"].text, message["extra"]
        if role == "assistant" or (message["output"].is_list and not message.has("call_id")):
            steps.append(_reply(message))
            waiting = list(steps[-1].calls)
        elif waiting and role != "exit" and not extra["interrupt_type"]:
            call_id = (message["tool_call_id"] or message["call_id"]).name
            call = next((one for one in waiting if one.id == call_id), waiting[0])
            waiting.remove(call)
            set_result(call, (message["content"] or message["output"]).value or "")
            call.error = extra["exception_info"].name
        elif role != "exit":
            steps += read_steps([message.pick("role", "content")])
    return steps


def _reply(message: Node) -> Step:
    """Return the model's turn. Without tools, it writes one command in a fenced block."""
    usage = _usage(message)
    step = Step(
        role="assistant",
        input_tokens=(usage["prompt_tokens"] or usage["input_tokens"]).count,
        output_tokens=(usage["completion_tokens"] or usage["output_tokens"]).count,
        cost=message["extra"]["cost"].amount or None,
    )
    for piece in read_steps(message.value):
        step.parts += piece.parts
        step.calls += piece.calls
    if not step.calls:
        commands = [action["command"].text for action in message["extra"]["actions"]]
        if not message["extra"].has("actions"):
            written = _COMMAND.findall(step.text or "")
            commands = written if len(written) == 1 else []  # more than one is refused, not run
        step.calls = [ToolCall(name="bash", arguments={"command": one}) for one in commands]
    return step


def _usage(message: Node) -> Node:
    return message["extra"]["response"]["usage"] or message["usage"]


def _add_mini_usage(result: Result, usages: list[Node]) -> None:
    if any(usage.has("prompt_tokens") for usage in usages):
        add_openai_usage(result, usages)
        return
    set_tokens(
        result,
        total_count(usage["input_tokens"] for usage in usages),
        total_count(usage["output_tokens"] for usage in usages),
        cached=total_count(usage["input_tokens_details"]["cached_tokens"] for usage in usages),
    )
