"""Judging a stored run. The opinions go in a file beside it, since the run never changes."""

from typing import Any

from generator.history import History
from generator.runner.judge.judge import Judge
from generator.runner.watcher import Watcher
from generator.schema import Run
from generator.schema.judging import Judgments


async def judge_run(judge: Judge, run: Run, history: History, watcher: Watcher) -> dict[str, Any]:
    """Store the opinions, and count them."""
    results = [result for result in run.cases if judge.can_judge(result)]
    opinions = await judge.opinions(results, f"Judging {run.id}", watcher) if results else []
    if results:
        side = Judgments(
            model=judge.model,
            scorers={criterion.key: criterion.scorer() for criterion in judge.criteria},
            cases={result.id: one for result, one in zip(results, opinions, strict=True)},
        )
        history.write_side(run, side)
    else:
        watcher.warn(f"{run.id} has no answer that can be judged")
    agreed = [
        opinion.passed == (result.status == "pass")
        for result, opinion in zip(results, opinions, strict=True)
        if opinion.passed is not None and result.status in ("pass", "fail")
    ]
    return {
        "id": run.id,
        "judge": judge.model,
        "judged": len(opinions),
        "errors": sum(opinion.error is not None for opinion in opinions),
        "compared": len(agreed),
        "agreed": sum(agreed),
    }
