"""The Agent Trajectory Interchange Format, in which Harbor's agents write down their steps."""

import os
from pathlib import Path

from evalpress.files.source import Source
from evalpress.files.values import total
from evalpress.formats.messages import Role, read_parts, set_result
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import set_tokens
from evalpress.formats.tools.node import Node, document, require_json, total_count
from evalpress.formats.tools.trials import last_reply, task_of
from evalpress.schema import Media, Part, Result, Step, ToolCall

_MOUNT = "/logs/agent/"  # the trajectory's folder, as the agent's container saw it
_ROLES: dict[str, Role] = {"agent": "assistant", "user": "user"}
_ERROR_FLAGS = ("tool_result_is_error", "tool_use_is_error", "is_error")


def is_trajectory(top: Node) -> bool:
    return top["schema_version"].keyword.startswith("atif") and top["steps"].is_list


class Trajectory:
    """One file's steps, with those of its sub-agents and of the files that continue it."""

    def __init__(self, source: Source, file: Source) -> None:
        """`source` is the file being ingested: no path may lead out of its folder."""
        self._source, self._root = source, source.path.parent.resolve()
        self.files = {file.path.resolve()}
        self._metrics: list[Node] = []
        self._totals = Node()
        top = document(file)
        self.agent = top["agent"]["name"].name
        models = (step["model_name"].name for step in top["steps"])
        self.model = top["agent"]["model_name"].name or next(filter(None, models), None)
        self.started_at = top["steps"][0]["timestamp"]
        self.steps = self._read(top, file.path.parent, None)

    def add_usage(self, result: Result) -> None:
        """Record the stated totals, or else the sums over the steps."""

        def count(name: str) -> int | None:
            stated = self._totals[f"total_{name}"].count
            return stated or total_count(step[name] for step in self._metrics)

        sent, received = count("prompt_tokens"), count("completion_tokens")
        set_tokens(result, sent, received, cached=count("cached_tokens"))
        result.cost = self._totals["total_cost_usd"].amount
        if result.cost is None:
            result.cost = total(step["cost_usd"].amount for step in self._metrics)

    def _read(self, top: Node, folder: Path, agent: str | None) -> list[Step]:
        steps = []
        embedded = list(top["subagent_trajectories"])
        for row in top["steps"].rows("step"):
            if row["is_copied_context"].flag:
                continue
            self._metrics.append(row["metrics"])
            steps += self._steps_of(row, folder, agent)
            for outcome in row["observation"]["results"]:
                for reference in outcome["subagent_trajectory_ref"]:
                    steps += self._referred(reference, embedded, folder)
        for unplaced in embedded:
            steps += self._sub_agent(unplaced, folder)
        if agent is None:
            self._totals = top["final_metrics"]
        if following := self._open(folder, top["continued_trajectory_ref"]):
            steps += self._read(document(following), following.path.parent, agent)
            if agent is None:  # agents differ on whether each file's totals include the last's
                self._totals = Node()
        return steps

    def _referred(self, reference: Node, embedded: list[Node], folder: Path) -> list[Step]:
        """Return a sub-agent's steps, and take it from `embedded` if it is there."""
        key = "trajectory_id" if reference["trajectory_id"] else "session_id"
        for one in embedded:
            if reference[key] and one[key].name == reference[key].name:
                embedded.remove(one)
                return self._sub_agent(one, folder)
        if file := self._open(folder, reference["trajectory_path"]):
            return self._sub_agent(document(file), file.path.parent)
        return []

    def _sub_agent(self, top: Node, folder: Path) -> list[Step]:
        return self._read(top, folder, top["agent"]["name"].name or "subagent")

    def _open(self, folder: Path, address: Node) -> Source | None:
        if not address.name or "\0" in address.name:
            return None
        path = (folder / address.name.removeprefix(_MOUNT)).resolve()
        if path in self.files or not path.is_relative_to(self._root):
            return None
        self.files.add(path)
        return require_json(self._source.companion(path))

    def _steps_of(self, row: Node, folder: Path, agent: str | None) -> list[Step]:
        """Return the step, and after it any output that answers none of its calls."""
        metrics = row["metrics"]
        step = Step(
            role=_ROLES.get(row["source"].keyword, "system"),
            agent=agent or ("subagent" if row["extra"]["is_sidechain"].flag else None),
            input_tokens=metrics["prompt_tokens"].count,
            output_tokens=metrics["completion_tokens"].count,
            cost=metrics["cost_usd"].amount,
        )
        if reasoning := row["reasoning_content"].text:
            step.parts.append(Part(kind="reasoning", text=reasoning))
        step.parts += read_parts(row["message"].value or None)
        for call in row["tool_calls"]:
            name, arguments = call["function_name"].name or "?", call["arguments"].value
            step.calls.append(
                ToolCall(name=name, arguments=arguments, id=call["tool_call_id"].name)
            )

        steps = [step]
        outcomes = [
            one for one in row["observation"]["results"] if one["content"].value is not None
        ]
        for position, outcome in enumerate(outcomes):
            answered = _answered(step.calls, outcome, position, len(outcomes))
            if answered is None:
                parts = read_parts(outcome["content"].value)
                steps.append(Step(role="tool", agent=step.agent, parts=parts))
                continue
            set_result(answered, outcome["content"].value)
            extra = outcome["extra"] or (row["extra"] if len(step.calls) == 1 else Node())
            if any(extra[flag].flag for flag in _ERROR_FLAGS):
                answered.error, answered.result = Node(answered.result).text or "error", None
        for one in steps:
            for media in (*one.media, *(media for call in one.calls for media in call.media)):
                self._locate(media, folder)
        return steps

    def _locate(self, media: Media, folder: Path) -> None:
        """A path starts from the trajectory's folder, and ingest starts from the source's."""
        if media.url and "://" not in media.url and not media.url.startswith("data:"):
            path = folder.resolve() / media.url.removeprefix(_MOUNT)
            media.url = os.path.relpath(path, self._root)


def _answered(calls: list[ToolCall], outcome: Node, position: int, of: int) -> ToolCall | None:
    """Without an id, an output answers a call only if there is one output for each call."""
    if call_id := outcome["source_call_id"].name:
        found = [call for call in calls if call.id == call_id]
    else:
        found = [calls[position]] if len(calls) == of else []
    return next((call for call in found if call.result is None and call.error is None), None)


def add_steps(result: Result, steps: list[Step]) -> None:
    """Fill in the question, the answer and the steps."""
    chat.set_steps(result, steps)
    result.tool_calls = result.calls_in_steps()
    result.output = last_reply(steps)
    if task := task_of(steps):
        result.input, result.attachments = task.text, task.media
