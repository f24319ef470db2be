"""Budgets on latency, tokens and cost, and comparing by them, on synthetic runs."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evalpress.analysis.spending import compare_by
from evalpress.analysis.summary import summarise
from evalpress.config import Config
from tests.support import make_run, results, store

# What 20 cases take at a factor of 1.
FIGURES = {
    "latency_ms": 1050,
    "latency_median_ms": 1050,
    "latency_p95_ms": 1905,
    "tokens": 3000,
    "input_tokens": 2000,
    "output_tokens": 1000,
    "tokens_per_case": 150,
    "cost": 0.2,
    "cost_per_case": 0.01,
}


def spent(factor=1, day=1, verdicts="P" * 20, blank=()):
    cases = results(verdicts)
    for n, case in enumerate(cases):
        if n not in blank:
            case.latency_ms, case.cost = 100 * (n + 1) * factor, 0.01 * factor
            case.input_tokens, case.output_tokens = round(100 * factor), round(50 * factor)
    return make_run(cases, day=day)


def reasons(evalpress, ceilings, code):
    evalpress.write("evalpress.toml", f"[gate]\nceilings = {{ {ceilings} }}")
    return evalpress.json("gate", "--dry-run", code=code)["runs"][0]["reason_codes"]


@pytest.mark.parametrize(("key", "figure"), FIGURES.items())
def test_each_figure_has_budgets_and_can_be_compared(evalpress, key, figure):
    first, second = store(spent(), spent(1.6, day=2))
    assert reasons(evalpress, f"{key} = {figure * 1.6}", 0) == []
    assert reasons(evalpress, f"{key} = {figure * 1.59}", 1) == ["gate.budget"]
    assert reasons(evalpress, f'{key} = "+60%"', 0) == []
    assert reasons(evalpress, f'{key} = "+25%"', 1) == ["gate.relative"]
    found = evalpress.json("compare", first.id, second.id, "--metric", key)
    assert (found["a_value"], found["b_value"]) == pytest.approx((figure, figure * 1.6))
    assert found["verdict"] == "worse"
    assert evalpress.json("compare", second.id, first.id, "--metric", key)["verdict"] == "better"


def test_a_comparison_is_printed_in_its_unit(evalpress):
    first, second = store(spent(), spent(1.6, day=2))
    printed = evalpress("compare", first.id, second.id, "--metric", "latency_ms").stdout
    assert "1.05 s to 1.68 s on 20 shared cases, +630 ms" in printed.replace("\xa0", " ")


def test_new_cases_are_no_rise(evalpress):
    store(spent(), spent(day=2, verdicts="P" * 40))
    assert reasons(evalpress, 'cost = "+0%", latency_ms = "+0%"', 0) == []


@pytest.mark.parametrize("ceiling", ["cost = 0.2", 'tokens = "+25%"', 'latency_p95_ms = "+25%"'])
@pytest.mark.parametrize("lost", [{"verdicts": "P" * 18 + "EE"}, {"blank": (18, 19)}])
def test_an_error_or_a_missing_value_never_meets_a_budget(evalpress, ceiling, lost):
    store(spent(), spent(day=2, **lost))
    assert "gate.hidden_budget" in reasons(evalpress, ceiling, 1)


def test_a_median_bears_a_few_missing_values(evalpress):
    store(spent(), spent(day=2, blank=(0,)))
    assert reasons(evalpress, 'latency_ms = "+25%"', 0) == []


def test_a_relative_budget_needs_values_on_both_sides(evalpress):
    store(spent(blank=range(20)))
    assert reasons(evalpress, 'cost = "+25%"', 1) == ["gate.unmeasured"]
    store(spent(day=2))
    assert reasons(evalpress, 'cost = "+25%"', 1) == ["gate.nothing_relative"]


def test_a_first_run_says_that_its_relative_budget_was_not_checked(evalpress):
    store(spent())
    reasons(evalpress, 'cost = "+25%"', 0)
    assert "needs a baseline" in evalpress("gate").stdout


def test_a_metric_keeps_its_name_and_may_have_a_relative_limit(evalpress):
    runs = [results("PP", metrics={"cost": cost}, cost=100) for cost in (4, 3)]
    store(make_run(runs[0]), make_run(runs[1], day=2))
    assert reasons(evalpress, "cost = 3", 0) == []
    for floor, code in (("-25%", 0), ("-20%", 1)):
        evalpress.write("evalpress.toml", f'[gate]\nfloors = {{ cost = "{floor}" }}')
        evalpress("gate", "--dry-run", code=code)


@pytest.mark.parametrize("limit", ['"25%"', '"2 s"', "nan", "[1]"])
def test_a_bad_limit_is_refused(evalpress, limit):
    evalpress.write("evalpress.toml", f"[gate]\nceilings = {{ cost = {limit} }}")
    assert '"+25%"' in evalpress("gate", code=2).stderr


@settings(max_examples=15)
@example(factor=0.5, lost={0})
@given(
    factor=st.sampled_from([0.5, 0.9, 1, 1.5]),
    lost=st.sets(st.integers(0, 19), min_size=1, max_size=9),
)
def test_losing_values_never_wins_a_comparison(factor, lost):
    before = summarise(spent(), Config())
    whole, holed = (summarise(spent(factor, 2, blank=blank), Config()) for blank in ((), lost))
    wins = [key for key in FIGURES if compare_by(before, holed, key).verdict == "better"]
    assert wins or (factor, lost) != (0.5, {0})  # a clear win survives one hole
    for key in wins:
        assert compare_by(before, whole, key).verdict == "better"
        assert key.startswith("latency")  # no sum is known to be lower with a value missing
