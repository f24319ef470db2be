"""A synthetic history with something for every page and panel, and no English of its own."""

from datetime import UTC, datetime

from evalpress.history import History
from evalpress.phrases import phrase
from evalpress.resources import ProjectDir
from evalpress.schema import Check, Choice, Excuse, Judgment, Message, Origin, Ratio, Result
from evalpress.schema.review import Review, Reviews
from tests.site.agents import agent_result, agent_run, call, repeated_run, store_with_media
from tests.support import make_run, store

ANSWERS = [
    "São **trinta** dias, com a nota fiscal.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```\nx = 1\n```",
    "يمكن الاستبدال خلال ثلاثين يوماً مع الفاتورة.",
    "三十天内可以凭发票换货。" * 12,
    "Inquebrável" * 40,
    '{"prazo": 7, "nota": true}',
]
AGENT_PAGES = ("index", "abajur", "desenho", "conserto", "conversa")
CONFIG = """
[site]
language = "{language}"
accent = "#ffee00"
home_url = "https://example.org/"
[suites.agrupada]
grouped = {{ 2026-01-01 = 1 }}
[suites.loja.gate]
floors = {{ pass_rate = 0.9, macro_f1 = 0.99 }}
"""


def _case(n, passed):
    return Result(
        id=f"caso-{n}",
        status="pass" if passed else "fail",
        category=("fatos", "uma-categoria-de-nome-comprido-demais-para-um-telefone")[n % 2],
        dimensions={"idioma": ("pt", "ar", "zh")[n % 3]},
        messages=[Message(role="system", content="Seja breve.")],
        input=f"Qual é o prazo da troca {n}?",
        context=["A troca vale por trinta dias."],
        expected='{"prazo": 30, "nota": true}' if n % 5 == 4 else "São trinta dias, com a nota.",
        output=ANSWERS[n % 5] + " " * passed,
        checks=[Check(label="cita o prazo", passed=passed, message="faltou: 30")],
        metrics={"clareza": n % 5},
        ratios={name: Ratio(part=n % 3, whole=2) for name in ("field_accuracy", "dedupe_groups")},
        choice=Choice(expected="AB"[n % 2], predicted="AB"[n % 2] if passed else None),
        group=Choice(expected=f"g{n // 2}", predicted=f"g{n // 3}"),
        confidence=n / 12,
        judge=Judgment(model="juiz", passed=n % 3 > 0, probability=0.8 if n % 3 else 0.1),
        latency_ms=900 + 70 * n,
        input_tokens=300,
        output_tokens=20,
        cost=0.001,
        retries=n % 2,
    )


def _run(day, model, failing, suite="loja"):
    cases = [_case(n, n not in failing) for n in range(12)]
    cases[11] = Result(id="caso-11", status="error", error="503", error_kind="network")
    fault = phrase("metric.schema_faults", faults=["prazo: 7 is less than the minimum of 30"])
    cases[4].checks.append(Check(label=phrase("metric.label.schema"), passed=False, message=fault))
    if suite == "agrupada":
        cases[1].known = Excuse(reason="O índice está velho.")
    coverage = {"idioma": ["pt", "ar", "zh", "es"]}
    return make_run(cases, day, suite, model, coverage=coverage, prompt_version=f"v{day}")


def _slowing(day):
    """Every answer takes three times as long from the eleventh day on."""
    latency = (3000 if day > 10 else 1000) + day % 3
    cases = [Result(id="p", status="pass", output="Oi", latency_ms=latency)]
    return make_run(cases, day, "lenta", "alfa", settings={"trechos": 3 if day > 10 else 1})


def _with_tasks(model, score):
    metrics = {"contas/acertos": score, "leitura/acertos": score / 2}
    return make_run([], 1, "provas", model, metrics=metrics, origin=Origin(format="lighteval"))


def _score_twice(evalpress):
    suite = (
        "metrics: [similarity]\ncases: [{id: valor, input: Quanto, expected: Dez, contains: %s}]"
    )
    evalpress.write("suites/refeita.yaml", suite % "onze")
    answers = evalpress.write("a.json", [{"id": "valor", "input": "Quanto", "output": "Dez."}])
    evalpress("ingest", answers, "--suite", "refeita", "--model", "alfa", "--date", "2026-01-01")
    evalpress.write("suites/refeita.yaml", suite % "dez")
    evalpress("rescore", "refeita")


def build_showcase(evalpress, language):
    evalpress.write("evalpress.toml", CONFIG.format(language=language))
    evalpress.write("site_src/sobre.md", "# Sobre\n\nUma loja inventada.")
    gone, *_ = store(_run(1, "alfa", {0}), _run(2, "alfa", {0, 1}), _run(3, "beta", {2, 3, 4}))
    store(_run(1, "alfa", {1}, suite="agrupada"))
    evalpress("remove", gone.id)
    evalpress("gate", code=1)
    latest = store(_run(3, "alfa", {0, 4}))
    evalpress("gate", code=1)
    evalpress("accept", latest.id, "--why", "A regra mudou.")
    when = datetime(2026, 1, 9, tzinfo=UTC)
    reviews = {
        f"caso-{n}": Review(verdict=verdict, reasons=["tone"], reviewed_at=when)
        for n, verdict in enumerate(("reject", "accept", "accept_with_edit"))
    }
    History(ProjectDir()).write_side(latest, Reviews(cases=reviews))
    evalpress("agree", "loja")
    long = agent_result("longa", "pass", *(call("ler", {"n": n}, "já " * 15000) for n in range(4)))
    _, agent, _, repeated, lengthy = store_with_media(
        agent_run(1, passed=True),
        agent_run(2, passed=False),
        agent_run(2, passed=True, model="beta"),
        repeated_run("PF", "PE"),
        make_run([long], suite="longa"),
    )
    store(*map(_slowing, range(1, 19)), _with_tasks("alfa", 0.8), _with_tasks("beta", 0.6))
    store(make_run([Result(id="p", status="pass")], 20, "lenta", "alfa", partial=True))
    store(
        *(make_run([Result(id="p", status="pass")], day, "antiga", "alfa") for day in range(1, 32))
    )
    _score_twice(evalpress)
    evalpress("build")
    run = f"loja/runs/{latest.id}"
    return [
        *(f"{name}.html" for name in ("index", "method", "404", "sobre", "leaderboard")),
        "leaderboard.models/alfa.html",
        *(f"loja/{name}.html" for name in ("index", "compare", "feedback", "cases/caso-0")),
        *(f"loja/{name}/index.html" for name in ("runs", "cases", "models")),
        "loja/models/alfa/beta.html",
        "lenta/shifts.html",
        *(f"antiga/cases/{name}.html" for name in ("p", "p.2")),
        *(f"agente/{name}.html" for name in ("models/alfa/beta", "cases/desenho")),
        *(f"agente/runs/{agent.id}/{name}.html" for name in AGENT_PAGES),
        *(f"repetida/runs/{repeated.id}/{name}.html" for name in ("index", "c0")),
        f"longa/runs/{lengthy.id}/longa.steps.html",
        f"loja/runs/{gone.id}/index.html",
        f"{run}/index.html",
        f"{run}/index.html?verdict=fail",
        f"{run}/list.calibration.html",
        *(f"{run}/caso-{n}.html" for n in (0, 1, 2, 3, 4, 11)),
        next(p for p in evalpress.root.glob("public/agrupada/runs/*/group.0.html"))
        .relative_to(evalpress.root / "public")
        .as_posix(),
    ]
