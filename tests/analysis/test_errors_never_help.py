"""Errors and missing cases win no "better" and no rank, and every score says what it covers."""

import random

import pytest

from evalpress.analysis.comparison import compare, regression
from evalpress.analysis.ranking import rank_models, worst_value
from evalpress.analysis.summary import summarise
from evalpress.analysis.timeline import Timeline
from evalpress.config import Config
from evalpress.schema import Choice, Judgment, Ratio, Result, Scorer, Turn
from tests.site.reading import page
from tests.support import make_run, results, store

SCORERS = {"grade": Scorer(scale=(1, 5)), "slips": Scorer(direction="lower", scale=(0, 3))}
KEYS = ("pass_rate", "points", "grade", "slips", "precision", "macro_f1")


def summary(cases, day=1, config=None, **fields):
    return summarise(make_run(cases, day, **fields), config or Config())


def graded(values, name="accuracy"):
    """None is a timeout."""
    return [
        Result(id=f"c{n}", status="error", error="timeout")
        if value is None
        else Result(id=f"c{n}", output="a", metrics={name: value})
        for n, value in enumerate(values)
    ]


def answers(dice, size, skill):
    cases = []
    for n in range(size):
        won = sum(dice.random() < skill for _ in range(3))
        cases.append(
            Result(
                id=f"c{n}",
                status="pass" if won > 1 else "fail",
                score=won,
                max=3,
                metrics={"grade": won + dice.randint(1, 2), "slips": 3 - won},
                ratios={"precision": Ratio(part=won, whole=3)},
                choice=Choice(expected="AB"[n % 2], predicted="AB"[n % 2] if won > 1 else None),
            )
        )
    return cases


def spoilt(dice, cases):
    """Mostly the worst cases become errors, skipped, unscored, or are dropped."""
    worst = sorted(cases, key=lambda case: case.score + dice.random() * 1.5)
    lost = {case.id for case in worst[: dice.randint(1, len(cases) // dice.choice([10, 10, 3]))]}
    way = dice.choice(["error", "skipped", "unscored", "dropped"])
    if way == "dropped":
        return [case for case in cases if case.id not in lost]
    return [Result(id=case.id, status=way) if case.id in lost else case for case in cases]


@pytest.fixture(scope="module")
def challenges():
    """A rival, a run that tends to beat it, and that run with cases lost."""
    dice, found = random.Random(0), []
    for _ in range(150):
        size, model = dice.choice([30, 60]), dice.choice(["m1", "m2"])
        rival = summary(answers(dice, size, 0.55), scorers=SCORERS)
        own = answers(dice, size, dice.uniform(0.55, 0.75))
        whole = summary(own, 2, model=model, scorers=SCORERS)
        part = summary(spoilt(dice, own), 2, model=model, scorers=SCORERS)
        found.append((rival, whole, part))
    return found


@pytest.mark.parametrize("key", KEYS)
def test_losing_cases_never_wins_a_better(challenges, key):
    flattered = 0
    for rival, whole, part in challenges:
        if compare(rival, whole, key).verdict != "better":
            found = compare(rival, part, key)
            assert found.verdict != "better"
            assert compare(part, rival, key).verdict != "worse"
            flattered += bool(found.reason and found.reason.code == "compare.unanswered")
    assert flattered  # the shared cases alone would have named a winner


def test_errors_in_place_of_the_worst_answers_tip_no_close_call():
    def exam(letters, day):
        cases = results(letters)
        for n, case in enumerate(cases):
            if case.status != "error":
                right = "AB"[n % 2]
                chosen = right if case.status == "pass" else None
                case.choice = Choice(expected=right, predicted=chosen)
        return summary(cases, day)

    rival = exam("FFPFPPPFFPFPFPPPPPPFPPPFFFFPFPPPFPFPFFPPPFPPPFPFPFPPPPFPPFPP", 1)
    lost = "FPPPFEEFPFPPPPPPPPEPPPPFPPPPPPFPPPPPPPPPFPPPPPPPEPPPPPFPPPPP"
    whole, part = (compare(rival, exam(v, 2), "macro_f1") for v in (lost.replace("E", "F"), lost))
    assert (part.verdict, part.p_value) == (whole.verdict, whole.p_value)


@pytest.fixture(scope="module")
def declines():
    """A run, a later one that tends to be worse, and that one with cases lost."""
    dice, found = random.Random(0), []
    for _ in range(60):
        before, own = summary(answers(dice, 40, 0.75), scorers=SCORERS), answers(dice, 40, 0.55)
        whole, part = (summary(cases, 2, scorers=SCORERS) for cases in (own, spoilt(dice, own)))
        found.append((before, whole, part))
    return found


@pytest.mark.parametrize("key", KEYS[:5])
def test_losing_cases_never_hides_a_regression(declines, key):
    drops = 0
    for before, whole, part in declines:
        if regression(compare(before, whole, key)):
            found = compare(before, part, key)
            assert found.verdict == "incomparable" or regression(found)
            drops += 1
    assert drops > 10


@pytest.mark.parametrize("key", KEYS[:4])
def test_losing_cases_never_wins_a_rank_and_ranks_agree_with_the_scores(key):
    dice, wins = random.Random(key), 0
    config = Config.model_validate({"suites": {"chat": {"headline": key}}})

    def beaten_by_first(field):
        runs = [
            summary(cases, config=config, model=f"m{n}", scorers=SCORERS)
            for n, cases in enumerate(field)
        ]
        beaten = set()
        for league in rank_models(Timeline("chat", runs)).leagues:
            for place, run in enumerate(league.runs, 1):
                best, worst = league.rank(run)
                assert best <= place <= worst
                assert all(league.runs.index(o) >= place for o in league.rivals(run, "better"))
                if run is runs[0]:
                    beaten = {other.series for other in league.rivals(run, "better")}
        return beaten

    for _ in range(50):
        first, *others = (answers(dice, 40, dice.uniform(0.35, 0.85)) for _ in range(3))
        honest = beaten_by_first([first, *others])
        assert beaten_by_first([spoilt(dice, first), *others]) <= honest
        wins += len(honest)
    assert wins


def test_90_with_ten_timeouts_is_not_ahead_of_94():
    timeouts = summary("P" * 90 + "E" * 10, model="timeouts")
    steady = summary("F" * 6 + "P" * 94, model="steady")
    for found in (compare(steady, timeouts), compare(timeouts, steady)):
        assert (found.verdict, found.reason.code) == ("unclear", "compare.unanswered")
    (league,) = rank_models(Timeline("chat", [timeouts, steady])).leagues
    assert (league.runs, league.state) == ([steady, timeouts], "level")


def test_a_clear_win_survives_an_error_and_new_cases_excuse_no_drop():
    assert compare(summary("F" * 19 + "P"), summary("P" * 19 + "E", 2)).verdict == "better"
    assert compare(summary("P" * 7), summary("F" * 7 + "P" * 20, 2)).verdict == "worse"


def test_a_model_behind_on_its_whole_run_is_not_the_winner():
    edited = results("P" * 10 + "F" * 10 + "F" * 10)
    for case in edited[20:]:
        case.input = "Edited"
    rival = summary("F" * 7 + "P" * 3 + "F" * 10 + "P" * 10)
    found = compare(rival, summary(edited, model="m2"))
    assert (found.verdict, found.reason.code) == ("unclear", "compare.contradicted")


def test_a_model_that_took_half_the_cases_is_not_ranked(evalpress):
    store(make_run("P" * 16 + "F" * 4, model="full"), make_run("P" * 10, 2, model="half"))
    evalpress("build")
    text = page("chat/models/index.html").text
    assert text.index("full") < text.index("half")
    assert "only 10 of 20" in text
    assert "100% (10/10), 10 of 20 cases" in evalpress.page("chat/badge.svg")


def test_a_mean_says_what_it_covers_everywhere(evalpress):
    first = make_run(graded([0.1] * 2 + [0.9] * 18))
    _, second = store(first, make_run(graded([None] * 2 + [0.9] * 18), 2))
    evalpress("build")
    assert "accuracy 0.9, 18 of 20 cases, 2 errors" in evalpress.page("chat/badge.svg")
    assert "accuracy averages 0.9 over 18 of 20 cases, 2 errors" in evalpress.page("feed.xml")
    assert "n=18 of 20" in evalpress("list").stdout
    run = summarise(second, Config())
    assert worst_value(run, run.headline) == pytest.approx(0.81)


def test_a_zero_for_a_failed_call_is_no_best_score():
    cases = graded([2.0] * 10, "slips")
    cases[0].status, cases[0].metrics = "error", {"slips": 0.0}
    score = summary(cases, scorers=SCORERS).headline
    assert (score.value, score.cases, score.asked) == (2, 9, 10)


def test_an_error_costs_the_points_that_its_case_was_worth(evalpress):
    light = results("P" * 20, score=1, max=1)[2:]
    store(make_run(results("FF", score=0, max=10) + light), make_run(results("EE") + light, 2))
    for _ in ("cold", "cached"):
        points = [(run["headline"], run["points"]["max"]) for run in evalpress.json("list")]
        assert points == [("points", 38)] * 2
    alone = summary(results("E") + results("P" * 10, score=10, max=10)[1:])
    assert (alone.headline.part, alone.headline.whole) == (90, 100)


def test_ingest_counts_those_points_too(evalpress):
    light = [{"id": f"c{n}", "output": "a", "score": 1, "max": 1} for n in range(1, 20)]
    for day, heavy in ((1, {"output": "a", "score": 0, "max": 10}), (2, {"error": "timeout"})):
        cases = [{"id": "c0", **heavy}, *light]
        evalpress.write("run.json", {"suite": "s", "model": "m", "cases": cases})
        assert "points 19/29" in evalpress("ingest", "run.json", "--date", f"2026-01-0{day}").stdout


def test_the_headline_speaks_for_most_cases(evalpress):
    cases = graded([0.0] * 20, "rougeL")
    cases[0].status = "pass"
    store(make_run(cases), make_run("P" + "U" * 19, suite="bare"))
    evalpress("build")
    text = page("index.html").text
    assert "rougeL averages 0 over 20 cases" in text
    assert "The only case" not in text
    assert "1 of 20 cases" in text


@pytest.mark.parametrize(("checked", "headline"), [(11, "pass_rate"), (10, "accuracy")])
@pytest.mark.parametrize("errors", [(0, 1), (18, 19)])
def test_errors_never_switch_the_headline(evalpress, checked, headline, errors):
    for day, lost in ((1, ()), (2, errors)):
        cases = graded([None if n in lost else 0.5 for n in range(20)])
        for case in cases[:checked]:
            case.status = "pass" if case.status == "unscored" else case.status
        store(make_run(cases, day))
    assert [run["headline"] for run in evalpress.json("list")] == [headline] * 2


def test_a_run_that_does_not_fit_sets_no_baseline_and_has_no_delta():
    misfit = summary(graded([70.0] * 10), 2, incomparable=True)
    found = compare(summary(graded([0.8] * 10)), misfit)
    assert (misfit.set_aside, found.verdict, found.delta) == ("incomparable", "incomparable", None)


def test_judge_failures_are_counted_filtered_and_shown_as_a_dash(evalpress, tab):
    cases = graded([0.5] * 5)
    cases[0].metrics, cases[0].metric_errors = {}, {"accuracy": "(Failed)"}
    cases[1].judge = Judgment(error="HTTP 500")
    run = store(make_run(cases))
    assert evalpress.json("show")["judge_failures"] == 2
    assert "failed on 2 cases" in evalpress("show").stdout
    evalpress("build")
    tab.goto((evalpress.root / f"public/chat/runs/{run.id}/index.html").as_uri())
    tab.locator(".figures div", has_text="Judge failures").get_by_role("link", name="2").click()
    tab.get_by_text("2 of 5 cases").wait_for()
    tab.locator(".cases a[href='c0.html']").click()
    assert tab.locator("tr", has_text="(Failed)").locator("td").inner_text().strip() == "–"


@pytest.mark.parametrize(
    ("cases", "printed"),
    [
        ([{"passed": n > 0} for n in range(2500)], "2499/2500 (99.9%)"),
        ([{"passed": n > 2} for n in range(16)], "13/16 (81.2%)"),
        ([{"metrics": {"accuracy": 0.9996}}], "accuracy 0.9996"),
        ([{"metrics": {"accuracy": 0.0002}}], "accuracy 0.0002"),
    ],
)
def test_ingest_rounds_as_everything_else_does(evalpress, cases, printed):
    named = [{"id": str(n), "output": "a", **case} for n, case in enumerate(cases)]
    evalpress.write("run.json", {"suite": "s", "model": "m", "cases": named})
    assert printed in evalpress("ingest", "run.json").stdout


def test_a_turn_of_the_pairwise_matrix_says_its_own_cases(evalpress):
    for model in ("m1", "m2"):
        turns = [Turn(input="Hello", output=f"Hello from {model}")]
        cases = [Result(id=f"c{n}", turns=turns * (1 if n else 2)) for n in range(5)]
        store(make_run(cases, model=model))
    evalpress("agree", "--metric", "rouge1")
    evalpress("build")
    html = evalpress.page("chat/models/index.html")
    assert "ROUGE-1, turn 1 (5 cases)" in html
    assert "ROUGE-1, turn 2 (1 case)" in html
