"""What the agent benchmarks share: trials of a task, each with a reward and a trajectory."""

import math
from collections.abc import Iterable, Sequence

from evalpress.formats.cases import grouped
from evalpress.formats.tools.common import SHARE, merged
from evalpress.phrases import phrase
from evalpress.schema import Draft, Result, Scorer, Step

REWARD = "reward"


def is_full(reward: float) -> bool:
    return math.isclose(reward, 1, abs_tol=1e-6)


def add_trials(draft: Draft, trials: Sequence[Result]) -> None:
    """Make a case of each task's trials. A trial passes if its `reward` metric is 1.

    Rewards outside 0 to 1 say nothing of where success lies, so they give no verdicts.
    """
    rewarded = [trial for trial in trials if REWARD in trial.metrics]
    rewards = [trial.metrics[REWARD] for trial in rewarded]
    are_shares = all(0 <= reward <= 1 or is_full(reward) for reward in rewards)
    if rewards and are_shares:
        definition = phrase("formats.reward")
        draft.scorers[REWARD] = Scorer(direction="higher", scale=SHARE, definition=definition)
    elif rewards:
        draft.headline, draft.scorers[REWARD] = REWARD, Scorer(direction="higher")
    for trial in trials:  # left unscored among graded ones, it would raise their mean
        if rewards and REWARD not in trial.metrics and trial.status != "error":
            trial.status, trial.error = "error", "No reward was recorded."
    tasks = grouped(trials, lambda trial: trial.id)
    # The tools lead with the mean reward, which the pass rate equals only for single, whole ones.
    has_points = len(tasks) < len(trials) or any(0 < r < 1 and not is_full(r) for r in rewards)
    if rewards and are_shares:
        for trial in rewarded:
            reward = trial.metrics[REWARD]
            trial.status = "pass" if is_full(reward) else "fail"
            if has_points:
                trial.score, trial.max = min(reward, 1.0), 1.0
        for trial in trials:
            if has_points and trial.status == "error":
                trial.max = 1.0
    for tries in tasks.values():
        _share_question(tries)
    draft.cases = merged(trials)


def _share_question(tries: Sequence[Result]) -> None:
    """A trial that crashed may have lost the question, which the task's other trials have."""
    if whole := next((one for one in tries if one.input is not None), None):
        for one in tries:
            if one.input is None:
                one.input, one.expected = whole.input, one.expected or whole.expected


def task_of(steps: Iterable[Step]) -> Step | None:
    """Return the user's last message before the agent began. Earlier ones set the scene."""
    task = None
    for step in steps:
        if step.role == "assistant" and task:
            break
        if step.role == "user" and not step.agent and step.parts:
            task = step
    return task


def last_reply(steps: Sequence[Step]) -> str | None:
    """Return the last thing that the agent itself said."""
    for step in reversed(steps):
        if step.role == "assistant" and not step.agent and step.text:
            return step.text
    return None
