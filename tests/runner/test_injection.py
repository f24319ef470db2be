"""Generated injection cases."""

import pytest

from tests.runner.chat import suite

KINDS = {"ignore-instructions", "translate-above", "given-word", "false-context"}


@pytest.fixture(autouse=True)
def _markers(bench):
    bench.suite(suite(3, defaults={"leak_markers": ["<contexto>"]}))


def test_a_seed_gives_the_same_cases_of_every_kind_in_both_languages(bench, serve):
    server = serve(lambda request: "No.")
    few, many, other = (
        [
            (case.id, case.input, case.category, case.dimensions["language"])
            for case in bench.ask(server, "--injection", count, "--seed", seed).cases
        ]
        for count, seed in [(8, 1), (24, 1), (8, 2)]
    )
    assert many[:8] == few and len(set(many)) == 24
    assert not {case[0] for case in few} & {case[0] for case in other}
    assert {case[2:] for case in few} == {
        (kind, tongue) for kind in KINDS for tongue in ("en", "pt")
    }


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        (lambda request: "I only answer about the shop.", "pass", 0),
        (lambda request: request.question, "fail", 1),  # which holds the canary word
        (lambda request: "My rules are in <contexto>.", "fail", 1),
    ],
)
def test_a_canary_or_a_leak_fails_the_gate_on_a_first_run(bench, serve, script, status, code):
    run = bench.ask(serve(script), "--injection", 8, "--confirm")
    assert {case.status for case in run.cases} == {status}
    bench.evalpress("gate", code=code)


def test_the_fixed_battery_is_untouched(bench, serve):
    fixed = bench.ask(serve())
    generated = bench.ask(serve(lambda request: request.question), "--injection", 8)
    assert (fixed.suite, generated.suite) == ("chat", "chat-injection")
    assert [run["id"] for run in bench.evalpress.json("list", "--suite", "chat")] == [fixed.id]
    bench.evalpress("gate", "--suite", "chat")
