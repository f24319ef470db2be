"""Harbor (Terminal-Bench 2): a job's folder, a trial's folder, or ATIF trajectories alone."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evalpress.errors import UserError
from evalpress.files.dates import to_moment
from evalpress.files.source import Source
from evalpress.files.values import total
from evalpress.formats.base import Format, NotResults, Reading
from evalpress.formats.cases import NO_ID, check_figure, finish_cases, grouped
from evalpress.formats.tools.atif import Trajectory, add_steps, is_trajectory
from evalpress.formats.tools.common import earliest, merged, metric_names, set_tokens
from evalpress.formats.tools.node import Node, document, require_json, total_count
from evalpress.formats.tools.trials import REWARD, add_trials, is_full
from evalpress.phrases import phrase
from evalpress.schema import Check, Draft, Origin, Result, Scorer, Step, digest

_RESULT = "result.json"
_SETTINGS = ("config.json", "lock.json")
_NO_DATASET = "adhoc"
_DEEPEST = 4  # folders between a trial and a file that its agent or verifier wrote


class _Trial(NamedTuple):
    row: Node
    result: Result
    model_in_trajectory: str | None


def _is_job(top: Node) -> bool:
    return top.has("n_total_trials", "stats")


def _is_trial(top: Node) -> bool:
    return top.has("trial_name", "agent_info")


def _result_in(folder: Path) -> Node:
    with suppress(UserError, OSError):
        return document(Source(folder / _RESULT))
    return Node()


def _trial_around(path: Path) -> Node:
    """Return the result of the trial in whose folder this file lies, if it does."""
    for folder in path.absolute().parents[:_DEEPEST]:
        if (folder / _RESULT).is_file() and _is_trial(top := _result_in(folder)):
            return top
    return Node()


def _is_bookkeeping(source: Source) -> bool:
    top = document(source)
    if top.has("jobs_dir", "job_name") or top.has("trials_dir", "trial_name"):
        return True
    if source.name in _SETTINGS and _is_job(_result_in(source.path.parent)):
        return True
    return source.path.is_file() and bool(_trial_around(source.path))


def owns(folder: Path) -> bool:
    """Agents and verifiers leave all sorts of JSON in a job's folder, none of which is a run."""
    top = _result_in(folder)
    is_damaged = not top and any(folder.glob("**/agent/trajectory.json"))
    is_damaged = is_damaged and (folder / _SETTINGS[0]).is_file()
    return _is_job(top) or _is_trial(top) or is_damaged


def detect(source: Source) -> bool:
    top = document(source)
    if _is_job(top) or _is_trial(top):
        return True
    return not is_trajectory(top) and _is_bookkeeping(source)


def is_companion(source: Source) -> bool:
    return detect(source) and not _is_job(document(source))


def read(source: Source, reading: Reading) -> list[Draft]:
    top = document(source)
    if not _is_job(top) and not _is_trial(top):
        raise NotResults(
            "it is one of the files of a Harbor job or trial", fix="Name the job's folder."
        )
    files = _trials_of_job(source) if _is_job(top) else _trials_given(source, reading)
    for name in _SETTINGS:
        source.companion(source.path.parent / name)
    reading.parts += [source, *files]
    trials = [_trial(source, document(file), file.path.parent) for file in files]
    if not trials:  # the job's file may hold them itself
        folder = source.path.parent
        for row in top["trial_results"].rows("trial"):
            trials.append(_trial(source, row, folder / Path(row["trial_name"].name or "").name))
    if not trials:
        return _totals(top, reading)
    trials.sort(key=lambda trial: (trial.result.id, trial.row["started_at"].text or ""))
    groups = grouped(trials, lambda trial: _names(trial.row))
    drafts = [_draft(groups[names], top, reading) for names in sorted(groups)]
    planned = top["n_total_trials"].count or 0
    if len(trials) < planned:
        for draft in drafts:
            draft.partial = True
            draft.notices.append(phrase("formats.fewer_trials", found=len(trials), of=planned))
    return drafts


def _trials_of_job(source: Source) -> list[Source]:
    files = []
    for path in sorted(source.path.parent.glob(f"*/{_RESULT}")):
        if (file := require_json(source.companion(path))) and _is_trial(document(file)):
            files.append(file)
    return files


def _trials_given(source: Source, reading: Reading) -> list[Source]:
    """Return this trial, and the others of its job that are being ingested with it."""
    job, files = document(source)["config"]["job_id"].name, [source]
    if not job:
        return files
    for path in reading.batch:
        is_beside = path.name == _RESULT and path.parent.parent == source.path.parent.parent
        if not is_beside or path == source.path:
            continue
        other = _result_in(path.parent)
        if _is_trial(other) and other["config"]["job_id"].name == job:
            files += filter(None, [source.companion(path)])
    return files


def _names(row: Node) -> tuple[str, str, str]:
    """Return the data set, the agent and the model, which is blank if it is not stated."""
    about = row["agent_info"]
    model = about["model_info"]["name"] or row["config"]["agent"]["model_name"]
    return row["source"].name or _NO_DATASET, about["name"].name or "", model.name or ""


def _draft(trials: Sequence[_Trial], job: Node, reading: Reading) -> Draft:
    first = trials[0].row
    dataset, agent, model = _names(first)
    found = (trial.model_in_trajectory for trial in trials)
    model = model or next(filter(None, found), "")
    draft = Draft(
        suite=dataset,
        model=model or agent or None,
        variant=(model and agent) or None,
        provider=first["agent_info"]["model_info"]["provider"].name,
        started_at=earliest((trial.row["started_at"] for trial in trials), reading),
        metadata={"agent": first["agent_info"].pick("name", "version")},
    )
    results = [trial.result for trial in trials]
    rewards = [result.metrics.get(REWARD, 0.0) for result in results]
    for name in metric_names(results):
        draft.scorers[name] = Scorer(direction="higher") if name == REWARD else Scorer()
    add_trials(draft, results)
    stated_model = first["agent_info"]["model_info"]["name"].name
    key = "__".join(filter(None, (agent, stated_model, dataset)))
    stated = job["stats"]["evals"][key]["metrics"][0]["mean"].number
    if stated is not None and REWARD in draft.scorers:
        check_figure(draft, REWARD, round(stated, 4), sum(rewards) / len(rewards))
    return draft


def _trial(source: Source, row: Node, folder: Path) -> _Trial:
    task = row["task_name"].name
    if task is None:
        raise UserError("a trial has no task_name", file=folder / _RESULT, fix="Run it again.")
    stages = row["step_results"].rows("step result")
    result = Result(id=task, name=task, metadata=row.pick("trial_name"))
    # What the agent was told also holds its prompt, and often a terminal's changing screen.
    result.case_hash = digest(row["task_checksum"].name or task)[:12]
    folders = [folder / "steps" / Path(one["step_name"].name or "").name for one in stages]
    trajectories = _trajectories(source, folders) or _trajectories(source, [folder])
    if trajectories:
        add_steps(result, _joined(trajectories))
    _add_usage(result, [row] if row["agent_result"] or not stages else stages, trajectories)
    _add_rewards(result, row, stages)
    return _Trial(row, result, trajectories[0].model if trajectories else None)


def _trajectories(source: Source, folders: Sequence[Path]) -> list[Trajectory]:
    found = []
    for folder in folders:
        file = require_json(source.companion(folder / "agent" / "trajectory.json"))
        if file and is_trajectory(document(file)):
            found.append(Trajectory(source, file))
            file.release()
    return found


def _joined(trajectories: Sequence[Trajectory]) -> list[Step]:
    """An agent that resumes its session writes the earlier stages' steps again."""
    steps: list[Step] = []
    for trajectory in trajectories:
        is_resumed = trajectory.steps[: len(steps)] == steps
        steps = trajectory.steps if is_resumed else steps + trajectory.steps
    return steps


def _add_usage(result: Result, stages: Sequence[Node], trajectories: Sequence[Trajectory]) -> None:
    usages = [stage["agent_result"] for stage in stages]
    if len(trajectories) == 1:
        trajectories[0].add_usage(result)
    if sent := total_count(usage["n_input_tokens"] for usage in usages):
        received = total_count(usage["n_output_tokens"] for usage in usages)
        cached = total_count(usage["n_cache_tokens"] for usage in usages)
        set_tokens(result, sent, received, cached=cached)
    if (cost := total(usage["cost_usd"].amount for usage in usages)) is not None:
        result.cost = cost
    for stage in stages:
        began = to_moment(stage["agent_execution"]["started_at"].value)
        ended = to_moment(stage["agent_execution"]["finished_at"].value)
        if began and ended and began <= ended:
            result.latency_ms = (result.latency_ms or 0) + (ended - began).total_seconds() * 1000


def _rewards(row: Node) -> dict[str, float]:
    """A single reward is the reward, whatever its name."""
    rewards = row["verifier_result"]["rewards"].numbers
    return {REWARD: next(iter(rewards.values()))} if len(rewards) == 1 else rewards


def _add_rewards(result: Result, row: Node, stages: Sequence[Node]) -> None:
    """A trial that timed out is still graded. Harbor says which exceptions void the reward."""
    raised = [one["exception_info"] for one in (row, *stages) if one["exception_info"]]
    voiding = [one for one in raised if one["policy"]["has_valid_reward"].flag is False]
    if raised:
        result.stop_reason = raised[0]["exception_type"].name
    rewards = _rewards(row)
    if voiding or (raised and not rewards):
        exception = (voiding or raised)[0]
        said = (exception["exception_type"].name, exception["exception_message"].text)
        result.status, result.error = "error", ": ".join(filter(None, said)) or "error"
        return
    result.metrics = rewards
    for stage in stages:
        if (reward := _rewards(stage).get(REWARD)) is not None and 0 <= reward <= 1:
            label = stage["step_name"].name or "?"
            result.checks.append(Check(label=label, passed=is_full(reward)))


def _totals(job: Node, reading: Reading) -> list[Draft]:
    """Return a run for each `AGENT__MODEL__DATASET` of a job whose trials are elsewhere."""
    drafts = []
    for key, stats in job["stats"]["evals"].fields.items():
        agent, _, rest = key.partition("__")
        model, _, dataset = rest.rpartition("__")
        draft = Draft(
            suite=dataset or _NO_DATASET,
            model=model or agent or None,
            variant=(model and agent) or None,
            started_at=reading.moment(job["started_at"].value),
            partial=not job["finished_at"],
        )
        for name, value in stats["metrics"][0].numbers.items():
            draft.metrics[REWARD if name == "mean" else name] = value
        for k, value in stats["pass_at_k"].numbers.items():
            draft.metrics[f"pass@{k}"] = value
        if REWARD in draft.metrics:
            draft.headline, draft.scorers[REWARD] = REWARD, Scorer(direction="higher")
        if draft.metrics:
            drafts.append(draft)
    reading.remarks.append("no trial's folder lies beside it, so its runs have totals only")
    return drafts


def read_trajectories(source: Source, reading: Reading) -> list[Draft]:
    """Return a run for each model, of the trajectories of one folder that are being ingested."""
    if not is_trajectory(document(source)):
        raise UserError("it is not an ATIF trajectory", fix="Leave --format out.")
    files = [source]
    for path in reading.batch:
        if path.parent == source.path.parent and path != source.path:
            with suppress(UserError, OSError):  # reported when its own turn comes
                if is_trajectory(document(Source(path))):
                    files += filter(None, [source.companion(path)])
    reading.parts += files
    by_path = {file.path.resolve(): Trajectory(source, file) for file in files}
    referred = {file for path, one in by_path.items() for file in one.files if file != path}
    trial = _trial_around(source.path)
    roots = [one for path, one in sorted(by_path.items()) if path not in referred]
    drafts = []
    for (model, agent), group in grouped(roots, lambda one: (one.model, one.agent)).items():
        results = []
        for trajectory in group:
            task = trial["task_name"].name
            results.append(Result(id=task or NO_ID, name=task))
            add_steps(results[-1], trajectory.steps)
            trajectory.add_usage(results[-1])
        is_named = not source.name.startswith("trajectory") and len(files) == 1
        drafts.append(
            Draft(
                suite=trial["source"].name or (None if is_named else "trajectories"),
                model=model or agent,
                variant=model and agent,
                started_at=earliest((one.started_at for one in group), reading),
                origin=Origin(format="atif", tool_version=document(source)["schema_version"].name),
                cases=merged(results) if trial else finish_cases(results),
            )
        )
    return drafts


def _is_atif(source: Source) -> bool:
    return is_trajectory(document(source))


FORMAT = Format("harbor", detect, read, is_companion)
ATIF = Format("atif", _is_atif, read_trajectories, _is_atif)
