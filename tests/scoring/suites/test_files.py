"""Reading suites, and what `evalpress check` says of them."""

import io
import shutil
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalpress.errors import UserError
from evalpress.resources import ProjectDir
from evalpress.scoring.suite import find_suite, suite_from_data
from evalpress.scoring.suite.keys import CaseKeys
from tests.scoring.suites.support import by_id, ingest, statuses, write_suite
from tests.support import REPO

ROWS = [
    ["ID", "Pergunta", "Resposta esperada", "Deve conter", "forbids", "refusal", "topic"],
    [1, "Prazo?", "30 dias", "30 dias | trinta dias; nota", "7 dias", None, "trocas"],
    [2, "Vai chover?", None, None, None, True, None],
]


def suite():
    return find_suite(ProjectDir(), "chat")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- id: a\n  contians: x", "line 2: unknown key 'contians'\n  Did you mean 'contains'?"),
        ("- id: a\n  pergunta: x", "line 2: unknown key 'pergunta'\n  Did you mean 'input'?"),
        ("- id: a\n  number: 1.250", "line 2: number.value: '1.250' may be 1.25 or 1250"),
        ("metrics: [BLEU]", "line 1: no metric is called 'BLEU'\n  Did you mean 'bleu'?"),
        ("defaults:\n  max_char: 3", "line 2: unknown key 'max_char'\n  Did you mean 'max_chars'?"),
        ("cases: []\nforbids: x", "line 2: unknown key 'forbids'\n  It belongs under `defaults`"),
        (
            "- id: a\n  checks:\n    - lable: x",
            "line 3: unknown key 'lable'\n  Did you mean 'label'",
        ),
        ("- id: a\n- input: x\n  id: a", "line 3: the id 'a' is already used on line 1"),
        ("- id: a\n  forbids:\n    - ok\n    - '**'", "line 4: forbids: the term '**' is empty"),
        ("- id: a\n  contains: [x, '']", "line 2: contains: the term '' is empty"),
        (
            "- id: a\n  contains: x\n  contains: y",
            "line 3: the key 'contains' is already on line 2",
        ),
        ("- id: a\n  matches: '('", "line 2: matches: '(' is not a regular expression"),
        ("- id: a\n  matches: '(a{9999}){9999}'", "repeats too many times"),
        ("- id: a\n  max_chars: many", "line 2: max_chars: 'many' is not a number"),
        ("- id: a\n  language: portugues", "line 2: language: 'portugues' is not a language code"),
        ("- id: a\n  thresholds: latency_s < 10s", "line 2: thresholds: write a metric"),
        ("- id: a\n  checks: [{label: x}]", "line 2: checks: this item checks nothing"),
        ("- id: a\n  exact: true", "line 2: `exact: true` needs an `expected` answer"),
        ("- id: a\n- contains: x", "line 2: this case has no id and no input"),
        ("- id: a\n  input_fixture: ../../x.txt", "line 2: input_fixture: the project has no file"),
        ("cases: []\nmetrics: [rougel]", "line 2: no metric is called 'rougel'"),
        ("categories:\n  fatcs: {}\ncases: [{id: a, category: facts}]", "line 2: no case is in"),
        ("cases_from: [nowhere.csv]", "line 1: cases_from: found no 'nowhere.csv'"),
        ("- id: a\n  input: 'open", "line 2: not valid YAML"),
        ("- !!python/object:os.getcwd {}", "line 1: the tag"),
        ("- id: a\n  contains: [R$ 1,50]", "line 2: the comma makes 'R$ 1,50' two items"),
        ("- {id: a, input: Oi, tudo bem}", "put quotes around text that has a comma"),
        ("- id: a\n  exact: [x, '']", "line 2: exact: the term '' is empty"),
        ("just words", "this is not a suite"),
    ],
)
def test_a_fault_is_named_with_its_line(evalpress, text, said):
    write_suite(evalpress, text)
    stderr = evalpress("check", code=2).stderr
    assert "chat.yaml" in stderr and said in stderr


def test_a_bad_suite_stops_ingest_before_anything_is_stored(evalpress):
    write_suite(evalpress, "- {id: a, contians: x}")
    run = evalpress.write("r.json", {"suite": "chat", "cases": [{"id": "a", "output": "x"}]})
    assert "contians" in evalpress("ingest", run, code=2).stderr
    assert evalpress.json("list") == []


def test_text_stays_text(evalpress):
    write_suite(evalpress, "- {id: 010, input: 2026-01-01, expected: no, contains: [1.10, 13:00]}")
    [case] = suite().cases
    assert (case.id, case.input, case.expected) == ("010", "2026-01-01", "no")
    assert case.keys.contains == [["1.10"], ["13:00"]]


def test_an_example_with_the_wrong_verdict_fails_the_check(evalpress):
    write_suite(
        evalpress,
        """
        coverage: {topic: [returns, hours]}
        cases:
          - id: a
            dimensions: {topic: returns}
            expected: A month
            contains: 30 days
            must_pass: [30 days, thirty days]
            must_fail:
              - Not 30 days
          - id: idle
        """,
    )
    said = evalpress("check", "suites/chat.yaml", code=1)
    assert "line 7: a: 'thirty days' must pass, but fails\n" in said.stdout
    assert "  Missing: “30 days”." in said.stdout
    assert "line 9: a: 'Not 30 days' must fail, but no check fails it" in said.stdout
    assert "1 of 3 example answers" in said.stdout
    for doubt in ("own expected answer would fail", "no metric: idle", "covers topic: hours"):
        assert doubt in said.stderr


def test_check_with_no_suite_or_a_wrong_name(evalpress):
    assert "no suite" in evalpress("check").stderr
    write_suite(evalpress, "- {id: a, contains: x}")
    assert "Did you mean 'chat'?" in evalpress("check", "caht", code=2).stderr


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    cases = book.create_sheet("Cases")
    for row in ROWS:
        cases.append(row)
    book.save(data)
    return data.getvalue()


def windows_csv():
    lines = (";".join("" if cell is None else f'"{cell}"' for cell in row) for row in ROWS)
    return "\r\n".join(["Casos de março", "", *lines]).encode("cp1252")


@pytest.mark.parametrize(("name", "content"), [("chat.csv", windows_csv), ("chat.xlsx", workbook)])
def test_a_sheet_of_cases_joins_the_settings_of_the_yaml(evalpress, name, content):
    evalpress.write(f"suites/{name}", content())
    write_suite(evalpress, "coverage: {topic: [trocas]}")
    results = by_id(ingest(evalpress, {"1": "Trinta dias, com nota.", "2": "Sim, à tarde."}))
    assert statuses(results) == {"1": "pass", "2": "fail"}
    assert (results["1"].expected, results["1"].dimensions) == ("30 dias", {"topic": "trocas"})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,input,contians\na,b,c", "unknown column 'contians'"),
        ("id,contains,contains\na,b,c", "the column 'contains' is there twice"),
        ("id,input\na,b\na,c", "row 3: the id 'a' is already used on row 2"),
        ("id,contains\na,x\nb,**", "row 3: contains: the term '**' is empty"),
        ("id,contains\na,x\nb,\"[x, '']\"", "row 3: contains: the term '' is empty"),
        ("colour,size\nred,1", "no column holds a case's id or input"),
    ],
)
def test_a_fault_in_a_sheet_is_named_with_its_row(evalpress, text, said):
    evalpress.write("suites/chat.csv", text)
    assert said in evalpress("check", code=2).stderr


def test_a_sheets_placeholders_total_and_spelling_of_a_category(evalpress):
    rows = "id,category,forbids,points\na,Fatos.,-,N/A\nb,fatos,x,2\nTotal,,,2"
    evalpress.write("suites/chat.csv", rows)
    write_suite(evalpress, "categories: {fatos: {max_chars: 9}}")
    found = [(c.id, c.keys.max_chars, c.keys.forbids, c.keys.points) for c in suite().cases]
    assert found == [("a", 9, [], None), ("b", 9, ["x"], 2)]


def test_lettered_columns_are_options_and_join_the_question(evalpress):
    evalpress.write("suites/chat.csv", "id,question,A,B,C,answer\nq,Capital?,Rio,Brasília,Recife,B")
    [result] = ingest(evalpress, {"q": "Letra B"}).cases
    assert (result.status, result.input) == ("pass", "Capital?\n\nA) Rio\nB) Brasília\nC) Recife")


def test_the_files_that_a_suite_names_are_not_checked_as_suites(evalpress):
    evalpress.write("suites/cv.json", {"type": "object"})
    evalpress.write("suites/more.csv", "id\na")
    write_suite(
        evalpress, "# chat.yaml\ndefaults: {expected_schema: cv.json}\ncases_from: more.csv"
    )
    assert evalpress("check").stdout.endswith("chat.yaml: 1 case, no example answers\n")


def test_check_finds_a_folder_suite_and_passes_over_a_folder_that_a_suite_names(evalpress):
    evalpress.write("suites/golden/a.json", {"id": "a", "input_fixture": "suites/fixtures/a.json"})
    evalpress.write("suites/fixtures/a.json", {"name": "Ana"})
    evalpress.write("suites/schemas/cv.json", {"type": "object"})
    evalpress.write("suites/more/b.csv", "id\nb")
    write_suite(evalpress, "defaults: {expected_schema: schemas/cv.json}\ncases_from:\n  - more")
    checked = [line.split(": ")[0] for line in evalpress("check").stdout.splitlines()]
    assert [Path(path).name for path in checked] == ["chat.yaml", "golden"]


def test_a_downloaded_sheet_gets_the_suites_defaults():
    settings = suite_from_data("chat", {"defaults": {"max_chars": 9}})
    [case] = settings.with_sheet(b'id,input,contains\na,Hi,"[[x, y], z]"').cases
    assert (case.keys.max_chars, case.keys.contains) == (9, [["x", "y"], ["z"]])


def test_a_fixture_is_the_input_unless_it_is_hidden(evalpress):
    evalpress.write("suites/cvs/ana.txt", "Ana, engenheira\n")
    evalpress.write(".env", "A=1")
    write_suite(evalpress, "- {case_id: a, domain: law, input_fixture: cvs/ana.txt}")
    result = suite().cases[0].blank()
    assert (result.id, result.input, result.dimensions) == (
        "a",
        "Ana, engenheira",
        {"domain": "law"},
    )
    write_suite(evalpress, "- {id: a, input_fixture: .env}")
    assert "It can't be hidden" in evalpress("check", code=2).stderr


def test_sotuhires_golden_cases_load_as_a_suite(evalpress, samples):
    shutil.copytree(samples / "sotuhire" / "golden-cases", "suites/chat")
    assert "12 cases" in evalpress("check", "chat").stdout
    case = {case.id: case for case in suite().cases}["ats-administration-commercial-001"]
    assert case.keys.gold_facts == {"present": "Excel", "missing": "CRM"}
    assert case.blank().dimensions["domain"] == "administration_commercial"
    invented = '{"present": "Excel", "missing": "CRM", "note": "Domina Salesforce"}'
    assert ingest(evalpress, {case.id: invented}).cases[0].status == "fail"


def test_the_repos_own_suite_agrees_with_its_examples(evalpress):
    assert "get the right verdict" in evalpress("check", REPO / "suites" / "shop.yaml").stdout


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize("key", CaseKeys.model_fields)
@settings(max_examples=15)
@given(value=JUNK)
def test_any_value_loads_or_is_refused_with_a_fix(key, value):
    try:
        [case] = suite_from_data("chat", {"cases": [{"id": "a", "input": "Hi", key: value}]}).cases
    except UserError as error:
        assert error.place == "cases[0]" and error.fix
    else:
        assert case.blank().id
