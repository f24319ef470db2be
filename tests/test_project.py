"""The Python API, on synthetic runs."""

import ast
import asyncio
import dataclasses
import decimal
import enum
import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from evalpress import Comparison, Project, Result, Run, UserError
from tests.conftest import lend_templates
from tests.support import REPO, make_run, results, store

ROWS = [
    {"id": "a", "input": "Ação?", "expected": "Sim", "output": "Sim", "passed": True},
    {"id": "b", "input": "Prazo?", "expected": "30 dias", "output": "7 dias", "passed": False},
]
NAMES = {"suite": "faq", "model": "m1", "date": "2026-05-21"}


@pytest.fixture
def project(evalpress):
    return Project(evalpress.root)


def plain(run):
    """What a run's results say, apart from where they are."""
    return [result | {"url": None} for result in run.results]


def test_the_manuals_examples_give_what_they_say_and_print_nothing(evalpress, capfd):
    page = (REPO / "docs/python.md").read_text("utf-8")
    scope, checked = {}, 0
    lend_templates(evalpress.root)
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        for statement in ast.parse(block).body:
            code = ast.unparse(statement)
            if promised := block.splitlines()[statement.end_lineno - 1].partition("# => ")[2]:
                assert repr(eval(code, scope)) == promised, code
                checked += 1
            else:
                exec(code, scope)
    assert checked == page.count("# => ")
    assert capfd.readouterr() == ("", "")


def test_the_manual_lists_every_method():
    page = (REPO / "docs/python.md").read_text("utf-8")
    methods = [name for name, value in vars(Project).items() if callable(value) and name[0] != "_"]
    assert [name for name in methods if not re.search(rf"`{name}[(`]", page)] == []


def test_importing_the_package_loads_nothing_else():
    code = "import sys, evalpress; print(*sys.modules); evalpress.Project; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    at_first, with_project = (set(line.split()) for line in done.stdout.splitlines())
    assert [name for name in at_first if name.startswith(("evalpress.", "pydantic"))] == []
    assert not with_project & {"click", "pandas", "numpy", "jinja2", "httpx", "yaml"}


def test_records_are_the_commands_json(evalpress, project):
    first, second = store(make_run("PFF"), make_run("PPF", day=2))
    assert project.runs() == evalpress.json("list")
    run = project.run("latest")
    assert run | {"results": run.results} == evalpress.json("show")
    comparison = project.compare(first.id, run)
    assert comparison == evalpress.json("compare", first.id, second.id)
    assert project.gate(dry_run=True).runs[0].fixed == ["c1"]
    for kind, record in ((Run, run), (Result, run.results[0]), (Comparison, comparison)):
        assert kind.__annotations__.keys() <= record.keys() <= set(dir(record))
    with pytest.raises(AttributeError, match="pas_rate"):
        _ = run.pas_rate


@pytest.mark.parametrize("per", ["result", "run"])
def test_a_frame_has_the_columns_of_export(evalpress, project, per):
    store(make_run(results("PF", metrics={"f1": 0.5})), make_run("PE", day=2, model="m2"))
    frame = project.frame(per=per)
    exported = pd.read_csv(io.BytesIO(evalpress("export", "--per", per).stdout_bytes))
    assert list(frame.columns) == list(exported.columns)
    pd.testing.assert_series_equal(frame["metric.f1"], exported["metric.f1"])
    assert frame.started_at.iloc[0] == datetime(2026, 1, 1, 12, tzinfo=UTC)
    assert set(project.frame("latest", per=per).model) == {"m2"}


def test_every_kind_of_source_reads_as_a_file_does(evalpress, project):
    table = pd.DataFrame(ROWS)
    path = evalpress.write("in.csv", table.to_csv(index=False))
    sources = [
        *(path, str(path), [path], ROWS, iter(ROWS), {"cases": ROWS}),
        *(table, table.set_index("id"), table.set_index("id").rename_axis(None)),
        *(table.convert_dtypes(), table.astype("category"), (row for _, row in table.iterrows())),
        *(io.StringIO(table.to_csv()), io.BytesIO(json.dumps(ROWS).encode())),
    ]
    runs = [project.ingest(s, **NAMES | {"model": f"m{n}"})[0] for n, s in enumerate(sources)]
    assert [(r.id, r.status) for r in runs[0].results] == [("a", "pass"), ("b", "fail")]
    for run in runs:
        assert plain(run) == plain(runs[0]), run.model


def test_the_same_data_adds_nothing_in_any_form_and_other_data_does(project):
    first = project.ingest(pd.DataFrame(ROWS), suite="faq")
    for same in (pd.DataFrame(ROWS), pd.DataFrame(ROWS, index=[7, 9]), ROWS):
        again = project.ingest(same, suite="faq")
        assert (again, again.added) == (first.added, [])
    assert project.ingest(ROWS[:1], suite="faq").added
    assert project.ingest(ROWS, suite="faq", model="other").added
    assert len(project.runs()) == 3


def test_what_pandas_and_numpy_hold_is_read_as_meant(project):
    table = pd.DataFrame(
        {
            "id": np.array([1, 2, 3]),
            "input": ["a", "b", "c"],
            "expected": [42, np.nan, 7],
            "output": pd.array(["42", pd.NA, "8"], dtype="string"),
            "passed": pd.array([True, pd.NA, False], dtype="boolean"),
            "similarity": np.array([0.1, np.nan, np.inf], dtype="float32"),
            "latency": pd.to_timedelta([1.5, None, 0.02], unit="s"),
            "tags": [np.array(["x", "y"]), {"z"}, []],
        },
        index=pd.DatetimeIndex(["2026-05-21 11:03:00.000000001"] * 3, tz="America/Sao_Paulo"),
    )
    (run,) = project.ingest(table, suite="faq")
    assert run.started_at == "2026-05-21T14:03:00Z"
    fields = ("id", "status", "expected", "output", "metrics", "latency_ms", "tags")
    assert [[result[name] for name in fields] for result in run.results] == [
        ["1", "pass", "42", "42", {"similarity": 0.1}, 1500, ["x", "y"]],
        ["2", "unscored", None, None, {}, None, ["z"]],
        ["3", "fail", "7", "8", {}, 20, []],
    ]


def test_pythons_own_types_are_read_as_meant(project):
    kind = enum.Enum("Kind", {"REFUNDS": "refunds"})
    reply = dataclasses.make_dataclass("Reply", ["days"])
    row = {
        "id": np.int64(7),
        "category": kind.REFUNDS,
        "output": reply(np.int32(30)),
        "passed": np.True_,
        "cost": decimal.Decimal("0.002"),
        "latency": timedelta(seconds=2),
        "timestamp": np.datetime64("2026-05-21T14:03:00.000000000"),
    }
    (run,) = project.ingest([row], suite="faq")
    (result,) = run.results
    assert (result.id, result.category, result.output) == ("7", "refunds", '{"days": 30}')
    assert (result.status, result.cost, result.latency_ms) == ("pass", 0.002, 2000)
    assert run.started_at == "2026-05-21T14:03:00Z"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "holds no results"),
        (pd.DataFrame(columns=["id"]), {}, "holds no results"),
        (7, {}, "type int"),
        ([ROWS[0], "b"], {}, r"\[1\]: this row is of type str"),
        ([ROWS[0] | {"output": object()}], {}, r"\[0\].output: a value of type object"),
        (pd.DataFrame([[1, 2]], columns=["id", "id"]), {}, "two columns are called 'id'"),
        ("absent.csv", {}, "absent.csv"),
        (ROWS, {"modle": "m"}, "Did you mean 'model'"),
        (ROWS, {"date": "soon"}, "not a date"),
        (ROWS, {"decimal": ","}, "'point' or 'comma'"),
        (ROWS, {"map": {"output": "reply"}}, "no such column"),
    ],
)
def test_bad_input_is_a_user_error_and_stores_nothing(project, source, options, message):
    with pytest.raises(UserError, match=message):
        project.ingest(source, **options)
    assert project.runs() == []


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda project: project.compare(project.runs(), "latest"), "list names no run"),
        (lambda project: project.frame(per="case"), "per can't be"),
        (lambda project: project.export(format="xml"), "format can't be"),
        (lambda project: project.review(sample=0), "sample can't be"),
        (lambda project: project.read_reviews("absent.csv"), "absent.csv: "),
        (lambda project: project.check("absent"), "no suite called 'absent'"),
        (lambda project: project.run_suite("chat", repeat=0), "repeat can't be"),
        (lambda project: project.init(host="heroku"), "host can't be"),
        (lambda project: project.build(project.root / "runs"), "the project's inputs"),
        (lambda project: Project(project.root / "absent").runs(), "no such folder"),
    ],
)
def test_a_bad_argument_is_a_user_error(project, call, said):
    store(make_run("P"))
    with pytest.raises(UserError, match=said):
        call(project)


def test_secrets_are_masked_in_runs_and_in_errors(project):
    secret = "sk-" + "a1B2" * 12
    runs = project.ingest([ROWS[0] | {"output": f"Use {secret}"}], **NAMES)
    assert secret not in runs[0].results[0].output
    assert any("mask" in remark for remark in runs.remarks)
    with pytest.raises(UserError) as raised:
        project.ingest([ROWS[0] | {"passed": f"key {secret}"}], **NAMES)
    assert secret[:20] not in str(raised.value)


def test_a_project_keeps_its_folder_when_the_current_one_changes(evalpress, monkeypatch):
    project = Project(".")
    monkeypatch.chdir(evalpress.write("../shop/file", "").parent)
    (run,) = project.ingest(ROWS, date=datetime(2026, 5, 21, tzinfo=UTC))
    assert (evalpress.root / "runs" / "evals" / f"{run.id}.json").is_file()


@pytest.mark.parametrize("text", [json.dumps(ROWS), pd.DataFrame(ROWS).to_csv(index=False)])
def test_the_command_ingests_stdin(evalpress, project, text):
    flags = ("ingest", "-", "--model", "m1")
    assert "<stdin>: read as" in evalpress(*flags, input=text).stderr
    assert "already stored" in evalpress(*flags, input=text).stderr
    assert [(run.suite, run.passed, run.cases) for run in project.runs()] == [("evals", 1, 2)]
    assert "<stdin>: the file is empty" in evalpress(*flags, input="", code=2).stderr


def test_the_gates_result_is_false_when_it_fails(project):
    store(make_run("PP"), make_run("PF", day=2))
    result = project.gate()
    assert not result
    assert "`c1`" in result.markdown()
    assert project.accept("latest", why="Known.")


def test_a_suite_is_asked_from_inside_an_event_loop(evalpress, project):
    evalpress.write("bot.py", "async def answer(question):\n    return 'yes'\n")
    evalpress.write("evalpress.toml", '[targets.bot]\nkind = "python"\nfunction = "bot.py:answer"')
    evalpress.write("suites/shop.yaml", "cases:\n- {id: ab, input: q, contains: 'yes'}")

    async def cell():
        return project.run_suite("shop", only="ab")

    assert asyncio.run(cell())[0].passed == 1


def test_a_notebook_shows_users_text_as_text(project):
    odd = '<img src=x onerror="alert(1)">'
    first, second = ([r.model_copy(update={"id": odd}) for r in results(v)] for v in "PF")
    first[0].metrics = {odd: 1.0}
    store(make_run(first, suite=odd, model=odd), make_run(second, day=2, suite=odd, model=odd))
    runs = project.runs()
    for shown, figure in ((runs[0], "1/1"), (project.compare(*runs), "Broken")):
        tags, texts, parser = set(), [], HTMLParser()
        parser.handle_starttag = lambda tag, _, tags=tags: tags.add(tag)
        parser.handle_data = texts.append
        parser.feed(shown._repr_html_())
        assert tags == {"div", "table", "caption", "thead", "tbody", "tr", "th", "td", "p"}
        assert {odd, figure} <= set(texts)
