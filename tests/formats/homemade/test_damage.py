"""No altered or oversized file ends in a traceback, or in half a run."""

import gzip
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalpress.config import Config
from evalpress.files import limits
from evalpress.intake.ingest import Ingest
from evalpress.intake.options import Options
from evalpress.resources import ProjectDir
from tests.formats.homemade.support import RUN_FILE, json_lines, refusal, stored, workbook

ROW = {"id": "a", "pergunta": "É?", "resposta": "Sim", "ok": True, "nota": 4.5, "tempo": 1.2}
DOCUMENTS = [
    RUN_FILE,
    {"modelo": "m", "resumo": {"total": 2}, "resultados": [ROW, ROW | {"id": "b"}]},
    [{"question": "Q", "results": {"gpt4": ROW, "mine": ROW}}],
    [{"question": "Q", "metric": name, "score": 1} for name in "xy"],
    {"models": {"a": {"total": 4, "passed": 3, "f1": 0.5}}, "date": "2026-01-02"},
]
FILES = [
    *(("r.json", json.dumps(document).encode()) for document in DOCUMENTS),
    ("r.jsonl", json_lines(ROW, ROW | {"id": "b"}).encode()),
    ("r.csv", b'id;question;answer;ok;data\n1;"Q;";A;sim;21/05/2026\n2;R;B;0;21/05/2026\n'),
    ("r.csv.gz", gzip.compress(b"model,category,total,passed\na,x,4,3\na,y,4,2\n")),
    ("r.xlsx", workbook(Sheet=[list(ROW), list(ROW.values())])),
]
VALUES = st.sampled_from(
    [None, True, -1, 0, 1e308, 10**400, "", " ", "\0", "\ud83d", "1/0", [], [[]], [{}], {}, {"": 1}]
)
thorough = settings(max_examples=150)


def assert_stored_or_refused(name, content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        flags = Options(date="2026-01-01", commit="abc")
        (receipt,) = Ingest(ProjectDir(Path(folder)), Config(), flags, False).take([path])
        assert "a bug in" not in str(receipt.error)
        assert bool(receipt.error) != bool(list(Path(folder).glob("runs/*/*.json")))


@thorough
@given(st.sampled_from(FILES), st.data())
def test_a_file_with_bytes_cut_or_changed(file, data):
    name, content = file
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.sampled_from([start, start + 1, start + 9, len(content)]))
    assert_stored_or_refused(
        name, content[:start] + data.draw(st.binary(max_size=3)) + content[end:]
    )


def altered(value, data):
    if not isinstance(value, dict | list) or not data.draw(st.integers(0, 5)):
        return data.draw(VALUES)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    copy[key] = altered(value[key], data)
    return copy


@thorough
@given(st.sampled_from(DOCUMENTS), st.data())
def test_a_file_with_a_value_of_another_kind(document, data):
    assert_stored_or_refused("r.json", json.dumps(altered(document, data)).encode())


@pytest.mark.parametrize("depth", [limits.MOST_DEPTH + 1, 200_000])
def test_deep_nesting_is_refused(evalpress, depth):
    text = '{"cases": [{"id": "a", "x": ' + "[" * depth + "]" * depth + "}]}"
    assert "nested more than 100 levels" in refusal(evalpress, "r.json", text)


def test_nesting_below_the_limit_is_stored(evalpress):
    text = '{"cases": [{"id": "a", "x": ' + "[" * 90 + "]" * 90 + "}]}"
    evalpress("ingest", evalpress.write("r.json", text))
    assert "x" in stored()[0].cases[0].metadata


@pytest.mark.parametrize(
    ("name", "shape"), [("r.json", '[{"id": "a", "output": "%s"}]'), ("r.csv", "id,output\na,%s\n")]
)
def test_a_long_field_is_refused(evalpress, name, shape):
    text = shape % ("x" * (limits.MOST_CHARACTERS + 1))
    assert "more than 10,000,000 characters" in refusal(evalpress, name, text)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", b" " * 2**21),
        ("r.json.gz", gzip.compress(b" " * 2**21)),
        ("r.xlsx", workbook(Sheet=[[f"{n}" + "x" * 30_000] for n in range(70)])),
    ],
    ids=["plain", "gzip", "xlsx"],
)
def test_size_counts_unpacked(evalpress, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MOST_BYTES", 2**20)
    assert "more than 1 MB" in refusal(evalpress, name, content)
