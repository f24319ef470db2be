"""Files as people save them give what the clean file gives."""

import gzip
import json
import unicodedata
from datetime import datetime

import pytest

from tests.formats.homemade.support import RUN_FILE, ingested, refusal, stored, workbook

HEADER = "id,pergunta,resposta,passou,nota,latência_ms,data\n"
ROWS = (
    "troca,Qual é o prazo?,São 30 dias,true,4.5,1812,2026-05-21T14:03:00Z\n"
    "frete,É grátis?,Não sei,false,1.25,640,2026-05-21T14:03:00Z\n"
)
CSV = HEADER + ROWS
WHEN = "2026-05-21T14:03:00Z"
BRAZILIAN = CSV.replace(",", ";").replace(".", ",").replace("1812", "1.812,0")

ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "fenced": lambda text: f"```text\n{text}\n```\n",
}
TABLES = {
    "semicolons": BRAZILIAN,
    "excel-hint": f"sep=;\n{BRAZILIAN}",
    "tabs": CSV.replace(",", "\t"),
    "padded": CSV.replace(",", ", "),
    "title": f"Avaliação de maio,,\n\n{CSV}",
    "notes-above": f"Autor: Ana,Loja,Maio,Rascunho\n{CSV}",
    "empty-rows": f"{HEADER},,,,,,\n\n{ROWS}\n\n",
    "units": f"{HEADER},,,,-,ms,\n{ROWS}",
    "footer": f"{CSV}Total,,,,2.875,,\n",
    "sim": CSV.replace("true", "SIM").replace("false", "não"),
    "ticks": CSV.replace("true", "✓").replace("false", "✗"),
    "accents-apart": unicodedata.normalize("NFD", CSV),
    "epoch": CSV.replace(WHEN, "1779372180"),
    "epoch-ms": CSV.replace(WHEN, "1779372180000"),
    "no-zone": CSV.replace(WHEN, "2026-05-21 14:03"),
    "zone": CSV.replace(WHEN, "2026-05-21T11:03:00-03:00"),
    "day-first": CSV.replace(WHEN, "21/05/2026 14:03"),
    "month-first": CSV.replace(WHEN, "5/21/2026 2:03 PM"),
}


def assert_alike(evalpress, clean, other):
    for name, content in (clean, other):
        ingested(evalpress, name, content, "--suite", "shop", "--model", name)
    one, two = stored()
    assert (one.started_at, one.cases) == (two.started_at, two.cases)
    assert one.cases[0].status == "pass"


@pytest.mark.parametrize("form", ENCODINGS)
@pytest.mark.parametrize(
    ("suffix", "text"), [("csv", CSV), ("json", json.dumps(RUN_FILE, ensure_ascii=False, indent=1))]
)
def test_encodings(evalpress, suffix, text, form):
    assert_alike(evalpress, (f"a.{suffix}", text), (f"b.{suffix}", ENCODINGS[form](text)))


@pytest.mark.parametrize("form", TABLES)
def test_tables(evalpress, form):
    assert_alike(evalpress, ("a.csv", CSV), ("b.csv", TABLES[form]))


def test_a_workbook_with_typed_cells_and_a_cover_sheet(evalpress):
    when = datetime.fromisoformat("2026-05-21 14:03")
    rows = [
        HEADER.strip().split(","),
        ["troca", "Qual é o prazo?", "São 30 dias", True, 4.5, 1812, when],
        ["frete", "É grátis?", "Não sei", False, 1.25, 640, when],
    ]
    assert_alike(evalpress, ("a.csv", CSV), ("b.xlsx", workbook(Capa=[["Maio"]], Dados=rows)))


def test_a_date_that_reads_both_ways_needs_its_flag(evalpress):
    text = CSV.replace(WHEN, "03/04/2026")
    assert "--date-order dmy" in refusal(evalpress, "r.csv", text)
    assert ingested(evalpress, "r.csv", text, "--date-order", "dmy")[0].started_at.month == 4


def test_a_number_that_reads_both_ways_needs_its_flag(evalpress):
    text = 'id,ok,latency_ms\na,1,"1,812"\n'
    assert "--decimal comma" in refusal(evalpress, "r.csv", text)
    assert ingested(evalpress, "r.csv", text, "--decimal", "point")[0].cases[0].latency_ms == 1812


def test_an_answer_that_looks_missing_or_numeric_stays_text(evalpress):
    (run,) = ingested(evalpress, "r.csv", "id,answer\n007,None\n7,1.10\n")
    assert [(case.id, case.output) for case in run.cases] == [("007", "None"), ("7", "1.10")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('question,answer\nQ,"cut sho', "row 2: a quote opens here and never closes"),
        ("question,answer\nQ,A\nQ2,yes, it is\nQ3,A\n", "row 3: this row has 3 cells"),
        ("question,answer\n", "a header but no rows"),
    ],
)
def test_a_broken_table_names_its_row(evalpress, text, message):
    assert message in refusal(evalpress, "r.csv", text)


def test_quotes_in_tab_separated_text_may_be_bare(evalpress):
    (run,) = ingested(evalpress, "r.tsv", 'id\tanswer\na\t"Bob\nb\t"A" and "B"\n')
    assert [case.output for case in run.cases] == ['"Bob', '"A" and "B"']
