"""`export`: a table that a notebook or a spreadsheet reads back as it was."""

import codecs
import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalpress.export import table_bytes
from evalpress.schema import Result
from tests.support import make_run, results, store


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def read_lines(data):
    return [json.loads(line) for line in data.decode().splitlines()]


def test_every_row_has_every_column_and_missing_stays_empty(evalpress):
    first = store(make_run(results("P", metrics={"status": 0.1 + 0.2}, input_tokens=310)))
    store(make_run("E", day=2))
    one, two = read_csv(evalpress("export").stdout_bytes)
    assert (one["run"], one["case"], one["status"]) == (first.id, "c0", "pass")
    assert (one["input_tokens"], one["metric.status"]) == ("310", "0.30000000000000004")
    assert (two["input_tokens"], two["metric.status"], two["error"]) == ("", "", "timeout")
    lines = read_lines(evalpress("export", "--format", "jsonl").stdout_bytes)
    assert [line["metric.status"] for line in lines] == [0.1 + 0.2, None]


def test_a_row_for_each_run(evalpress):
    store(make_run("PPPF"), make_run("UU", day=2))
    evalpress("export", "--per", "run", "--out", "tables/runs.jsonl")
    frame = pd.read_json("tables/runs.jsonl", lines=True)
    assert frame["pass_rate"][0] == 0.75
    assert frame["pass_rate_low"][0] == pytest.approx(0.3006, abs=1e-4)
    assert frame["pass_rate"].isna().tolist() == [False, True]


def test_only_a_file_gets_the_mark_that_excel_needs(evalpress):
    store(make_run([Result(id="a", output="ação")]))
    evalpress("export", "-o", "out.csv")
    piped = evalpress("export").stdout_bytes
    assert "ação".encode() in piped
    assert (evalpress.root / "out.csv").read_bytes() == codecs.BOM_UTF8 + piped


def test_runs_are_chosen_by_name_suite_or_model(evalpress):
    old, other = store(make_run("F"), make_run("P", day=2, suite="other", model="m2"))
    new = store(make_run("P", supersedes=old.id))

    def exported(*flags):
        return [row["run"] for row in read_csv(evalpress("export", *flags).stdout_bytes)]

    assert exported() == [new.id, other.id]
    assert exported("--all", "--suite", "chat") == [old.id, new.id]
    assert exported("--model", "m2") == exported("latest") == [other.id]
    assert exported(old.id) == [old.id]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_a_cell_never_starts_a_formula(evalpress, text):
    store(make_run([Result(id=text, output=text, metrics={"logprob": -2.5})], model=text))
    (row,) = read_csv(evalpress("export").stdout_bytes)
    assert row["case"] == row["output"] == row["model"] == f"'{text}"
    assert row["metric.logprob"] == "-2.5"


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_any_text_comes_back(texts):
    rows = [{"n": n, "text": text} for n, text in enumerate(texts)]
    assert read_lines(table_bytes(rows, as_lines=True, for_excel=False)) == rows
    cells = [row["text"] for row in read_csv(table_bytes(rows, as_lines=False, for_excel=True))]
    assert all(cell in (text, f"'{text}") for cell, text in zip(cells, texts, strict=True))


def test_a_format_that_is_not_written_is_refused(evalpress):
    assert ".csv" in evalpress("export", "-o", "results.xlsx", code=2).stderr
    assert not (evalpress.root / "results.xlsx").exists()


def test_an_empty_history_exports_nothing(evalpress):
    result = evalpress("export")
    assert (result.stdout, result.stderr) == ("", "Exported 0 results.\n")


def test_the_history_is_never_written_over(evalpress):
    run = store(make_run("P"))
    assert (
        "only for stored runs"
        in evalpress("export", "--out", f"runs/chat/{run.id}.json", code=2).stderr
    )
    assert evalpress.json("show")["id"] == run.id
