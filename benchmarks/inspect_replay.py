"""Has Inspect AI write its own logs of the workload's runs. Runs in Inspect's environment.

Usage: python inspect_replay.py LOGS RUN.json...
"""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer, stderr
from inspect_ai.solver import solver


@solver
def recorded_answer():
    async def solve(state, generate):
        state.output = ModelOutput.from_content(str(state.model), state.metadata.pop("output"))
        state.messages.append(state.output.message)
        return state

    return solve


@scorer(metrics=[accuracy(), stderr()])
def recorded_verdict():
    async def score(state, target):
        value = CORRECT if state.metadata["passed"] else INCORRECT
        return Score(value=value, answer=state.output.completion)

    return score


def main(logs, *paths):
    for path in paths:
        run = json.loads(Path(path).read_bytes())
        samples = [
            Sample(
                case["input"],
                target=case["expected"],
                id=case["id"],
                metadata={key: case[key] for key in ("category", "output", "passed")},
            )
            for case in run["cases"]
        ]
        task = inspect_ai.Task(samples, solver=recorded_answer(), scorer=recorded_verdict())
        [log] = inspect_ai.eval(task, model=f"mockllm/{run['model']}", log_dir=logs, display="none")
        if log.status != "success":
            sys.exit(str(log.error))


if __name__ == "__main__":
    main(*sys.argv[1:])
