"""FastChat and MT-Bench: a run is a file of `model_answer`, joined with the rest of its folder."""

import re
from pathlib import Path
from statistics import fmean

from evalpress.errors import UserError
from evalpress.files.source import Source
from evalpress.files.values import mean
from evalpress.formats.base import Format, Reading
from evalpress.formats.cases import grouped
from evalpress.formats.tools import chat
from evalpress.formats.tools.common import SHARE, add_openai_usage, agrees, earliest, merged
from evalpress.formats.tools.node import Node, lines, require_json
from evalpress.phrases import phrase
from evalpress.schema import Choice, Draft, Judgment, Message, Result, Scorer, Turn

_API_ERROR = "$ERROR$"
_ANSWERED = {"answer", "output", "response", "resposta", "passed", "score"}
ANSWERS, JUDGMENTS, METRICS = "model_answer", "model_judgment", "model_metric"
REFERENCES, _NOTES = "reference_answer", "model_curatorship"
_DATA_FILE = re.compile(r"[^.].*\.jsonl?(\.gz)?", re.IGNORECASE)
_SIDES = ("model_1", "model_2")
_RATINGS = (1.0, 10.0)
_MOST_TURNS = 100


class Bench:
    """`<bench>/<kind>/[<variant>/]<file>`. A file from elsewhere is joined with its neighbours."""

    def __init__(self, source: Source) -> None:
        self._source = source
        folder = source.path.absolute().parent
        kinds = (ANSWERS, JUDGMENTS, METRICS, REFERENCES, _NOTES)
        self.variant = folder.name if folder.parent.name in kinds else None
        kind = folder.parent if self.variant else folder
        self._root = kind.parent if kind.name in kinds else folder
        self.name = self._root.name if kind.name in kinds else None

    def files(self, kind: str) -> list[Path]:
        return _data_files(self._root / kind / (self.variant or ""))

    @property
    def has_answers(self) -> bool:
        return bool(self.files(ANSWERS))

    def questions(self) -> dict[str, Node]:
        paths = [p for p in _data_files(self._root) if stem(p) in ("question", "questions")]
        return {question_id(row): row for path in paths[:1] for row in self.rows(path)}

    def references(self) -> dict[str, Node]:
        """Guidelines win over a model's reference answers."""
        paths = sorted(_data_files(self._root / REFERENCES), key=lambda p: stem(p) == "guidelines")
        return {question_id(row): row for path in paths for row in self.rows(path)}

    def judgments(self) -> list[Node]:
        return [row for path in self.files(JUDGMENTS) for row in self.rows(path)]

    def rows(self, path: Path) -> list[Node]:
        try:
            return lines(require_json(self._source.companion(path))).rows("row")
        except UserError as error:
            error.file = path
            raise


def _data_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if _DATA_FILE.fullmatch(path.name))


def stem(path: Path) -> str:
    return re.sub(r"\.jsonl?(\.gz)?$", "", path.name, flags=re.IGNORECASE)


def question_id(row: Node) -> str:
    if found := (row["question_id"] or row["id"]).name:
        return found
    raise UserError("a row has no question_id")


def as_file_name(model: str | None) -> str:
    """Equal for `gemma2:2b` and `gemma2-2b`: judgments name a model after its file."""
    return re.sub(r"[:/\\ _]", "-", model or "").casefold()


def _role(source: Source) -> str | None:
    first = lines(source)[0]
    if not first.has("question_id"):
        return None
    if first.has("model_id") and first["choices"][0].has():
        is_reference = first["model_id"].text == "guidelines"
        return "references" if is_reference or source.path.parent.name == REFERENCES else "answers"
    if first.has("judge", "judgment", "model", "score") or first.has("model_1", "g1_winner"):
        return "judgments"
    if first["curatorship"].has():
        return "notes on the questions"
    is_question = first["turns"].is_list or first.has("answerKey")
    return "questions" if is_question and not first.fields.keys() & _ANSWERED else None


def read(source: Source, reading: Reading) -> list[Draft]:
    role, bench = _role(source), Bench(source)
    if role == "answers":
        return answered_runs(source, bench, reading)
    if role == "judgments" and not bench.has_answers:
        return _judged_runs(lines(source).rows("judgment"), bench, reading)
    reading.remarks.append(f"holds {role}, not a run; they are read with the files in {ANSWERS}/")
    return []


def answered_runs(source: Source, bench: Bench, reading: Reading) -> list[Draft]:
    questions, references, judgments = bench.questions(), bench.references(), bench.judgments()
    by_model = grouped(lines(source).rows("answer"), lambda row: row["model_id"].name)
    drafts, source.excerpts = [], []
    for model, rows in by_model.items():
        # An answer that was asked for again is appended, and FastChat keeps the last.
        answers = {question_id(row): row for row in rows}
        draft = Draft(
            suite=bench.name,
            variant=bench.variant,
            model=model,
            started_at=earliest((row["tstamp"] for row in answers.values()), reading),
            cases=merged(
                _result(row, choice, questions.get(key, Node()), references.get(key, Node()))
                for key, row in answers.items()
                for choice in row["choices"].rows("choice") or [Node()]
            ),
        )
        names = [model, source.path.stem] if len(by_model) == 1 else [model]
        spellings = {as_file_name(name) for name in names if name}
        own = _judgments_of(spellings, judgments)
        source.excerpts += [row.value for row in own]
        _add_judgments(draft, own, spellings, {row["answer_id"].name for row in answers.values()})
        if len(answers) < len(questions):
            draft.notices.append(
                phrase("formats.fewer_cases", found=len(answers), of=len(questions))
            )
        drafts.append(draft)
    return drafts


def _judged_runs(judgments: list[Node], bench: Bench, reading: Reading) -> list[Draft]:
    """Judgments that were published without their answers."""
    questions, references = bench.questions(), bench.references()
    drafts = []
    for model, rows in _judged_models(judgments).items():
        cases = [
            _result(row, Node(), questions.get(key, Node()), references.get(key, Node()))
            for key, row in {question_id(row): row for row in rows}.items()
        ]
        started_at = earliest((row["tstamp"] for row in rows), reading)
        drafts.append(Draft(suite=bench.name, model=model, started_at=started_at, cases=cases))
        _add_judgments(drafts[-1], rows, {as_file_name(model)}, None)
    if not drafts:
        raise UserError("no judgment names its model")
    return drafts


def _result(row: Node, choice: Node, question: Node, reference: Node) -> Result:
    about, system = row["additional_information"], question["system"].name
    is_exam = choice.has("objective_answer")
    result = Result(
        id=question_id(row),
        category=question["category"].name,  # `area_expertise` is only this model's guess
        messages=[Message(role="system", content=system)] if system else [],
        turns=[] if is_exam else _turns(choice, question, reference),
        metadata=about.pick(*about.fields),
    )
    add_openai_usage(result, [turn["usage"] for turn in choice["turns"]])
    if is_exam:
        _add_exam_answer(result, choice, question)
    elif any(turn.output == _API_ERROR for turn in result.turns):
        result.status, result.error = "error", _API_ERROR
    return result


def _turns(choice: Node, question: Node, reference: Node) -> list[Turn]:
    asked, answered = question["turns"], choice["turns"]
    expected = reference["choices"][0]["turns"] or question["reference"]
    turns = [
        Turn(
            input=chat.content(asked[n]) or None,
            expected=chat.content(expected[n]) or None,
            output=chat.content(answered[n]),
            max=question["values"][n].amount,
        )
        for n in range(max(len(list(asked)), len(list(answered))))
    ]
    if turns and (statement := question["statement"].name):
        turns[0].input = "\n\n".join(filter(None, [statement, turns[0].input]))
    return turns


def _add_exam_answer(result: Result, choice: Node, question: Node) -> None:
    """The answer is the letter that the source extracted, so that a checker finds the same one."""
    result.output = choice["objective_answer"].text or ""
    result.metadata |= choice.pick("justification", "chain_of_thought")
    if not result.output:
        result.metadata |= choice.pick("raw_model_response")
    options = zip(
        question["choices"]["label"].texts, question["choices"]["text"].texts, strict=False
    )
    asked = [*question["question"].texts, *(f"{label}) {text}" for label, text in options)]
    result.input = "\n\n".join(asked) or None
    if key := question["answerKey"].name:
        result.expected = key
        result.choice = Choice(
            expected=key.upper(), predicted=result.output.strip().upper() or None
        )
        result.status = "pass" if result.choice.predicted == result.choice.expected else "fail"


def _judged_models(judgments: list[Node]) -> dict[str, list[Node]]:
    models: dict[str, list[Node]] = {}
    for row in judgments:
        for model in filter(None, (row[key].name for key in ("model", *_SIDES))):
            models.setdefault(model, []).append(row)
    return models


def _judgments_of(spellings: set[str], judgments: list[Node]) -> list[Node]:
    return [
        row
        for row in judgments
        if any(as_file_name(row[key].name) in spellings for key in ("model", *_SIDES))
    ]


def _add_judgments(
    draft: Draft, judgments: list[Node], spellings: set[str], answer_ids: set[str | None] | None
) -> None:
    """`spellings` are of the model's name. A judgment of some earlier answer is passed over."""
    singles = [
        row
        for row in judgments
        if as_file_name(row["model"].name) in spellings
        and (answer_ids is None or not row["answer_id"] or row["answer_id"].name in answer_ids)
    ]
    judges = sorted(grouped(singles, _judge).items(), key=lambda judge: -len(judge[1]))
    for rank, (judge, rows) in enumerate(judges):
        _add_scores(draft, judge, rows, leads=rank == 0)
    _add_pairs(draft, judgments, spellings)


def _judge(row: Node) -> str:
    return (row["judge"][0] or row["judge"]).name or "judge"


def _turn(row: Node) -> int:
    return min(row["turn"].count or 1, _MOST_TURNS)


def _add_scores(draft: Draft, judge: str, rows: list[Node], *, leads: bool) -> None:
    """The judge that scored most answers leads; any other is one more metric."""
    # Bar exams add up the points of a question's items; MT-Bench averages its ratings.
    prompts = sorted({(row["judge"][1] or row["prompt"]).name or "" for row in rows})
    is_exam = "oab" in f"{draft.suite} {prompts}".lower() or any(
        turn.max is not None for case in draft.cases for turn in case.turns
    )
    name = "exam_points" if is_exam else "rating"
    if not leads:
        name += f"/{judge}"
    by_question = grouped(rows, question_id)
    for case in draft.cases:
        turns = {_turn(row): row for row in by_question.get(case.id, [])}  # the last one counts
        scores = {
            n: score for n, row in turns.items() if (score := row["score"].amount) is not None
        }
        if leads and turns:
            _show_turns(case, judge, turns, scores, name)
        if unrated := sorted(turns.keys() - scores.keys()):
            failed = [name]
            if scores and name == "rating":
                failed = [f"rating/turn_{n}" for n in unrated]
            case.metric_errors |= dict.fromkeys(failed, turns[unrated[0]]["score"].text or "null")
        if scores and (not is_exam or len(scores) >= len(case.turns)):
            value = sum(scores.values()) if is_exam else fmean(scores.values())
            case.metrics = {name: value, **case.metrics}
    values = [case.metrics[name] for case in draft.cases if name in case.metrics]
    in_range = all(_RATINGS[0] <= value <= _RATINGS[1] for value in values)
    draft.scorers[name] = Scorer(
        signature="|".join(["fastchat", judge, *filter(None, prompts)]),
        scale=_RATINGS if in_range and not is_exam else None,
        definition=phrase("formats.exam_points" if is_exam else "formats.rating"),
    )
    if leads:
        draft.judge_model, draft.headline = judge, name
        if is_exam:
            _add_exam_totals(draft, name)
        else:
            _add_mean_of_ratings(draft, name, rows, mean(values))
        if missing := len(draft.cases) - len(values):
            draft.notices.append(phrase("formats.unjudged", missing=missing, of=len(draft.cases)))


def _add_exam_totals(draft: Draft, name: str) -> None:
    """Where questions have values, a category is one whole exam, and OAB-Bench reports on those."""
    judged = [case for case in draft.cases if name in case.metrics]
    totals = {"total": sum(case.metrics[name] for case in judged)} if judged else {}
    if judged and all(case.max and case.category for case in judged):
        totals["per_exam"] = totals["total"] / len({case.category for case in judged})
    for key, value in totals.items():
        draft.metrics[f"{name}/{key}"] = round(value, 6)
        draft.scorers[f"{name}/{key}"] = Scorer(definition=phrase(f"formats.exam_{key}"))


def _add_mean_of_ratings(
    draft: Draft, name: str, rows: list[Node], of_questions: float | None
) -> None:
    """MT-Bench's own figure, which differs from ours when a turn is unrated, or was rated twice."""
    of_turns = mean(row["score"].amount for row in rows)
    if of_turns is not None and not agrees(of_questions, of_turns):
        draft.metrics[f"{name}/all_turns"] = of_turns
        draft.scorers[f"{name}/all_turns"] = Scorer(definition=phrase("formats.all_turns"))


def _show_turns(
    case: Result, judge: str, rows: dict[int, Node], scores: dict[int, float], name: str
) -> None:
    case.turns += [Turn() for _ in range(max(rows) - len(case.turns))]
    for number, score in scores.items():
        case.turns[number - 1].score = score
        if name == "rating" and len(case.turns) > 1:
            case.metrics[f"rating/turn_{number}"] = score
    if all(turn.score is not None and turn.max is not None for turn in case.turns):
        case.score = round(sum(turn.score or 0 for turn in case.turns), 6)
        case.max = round(sum(turn.max or 0 for turn in case.turns), 6)
    reasons = [
        (f"[{number}] " if len(case.turns) > 1 else "") + (rows[number]["judgment"].text or "")
        for number in sorted(rows)
    ]
    case.judge = Judgment(model=judge, reason="\n\n".join(reasons))


def _add_pairs(draft: Draft, judgments: list[Node], spellings: set[str]) -> None:
    games: dict[str, dict[tuple[str, str, int], float]] = {}
    for row in judgments:
        for side, other in (_SIDES, _SIDES[::-1]):
            if as_file_name(row[side].name) in spellings and (won := _won(row, side)) is not None:
                game = (row[other].name or "?", _judge(row), _turn(row))
                games.setdefault(question_id(row), {})[game] = won
    judges = sorted({judge for played in games.values() for _, judge, _ in played})
    scorer = Scorer(
        signature="|".join(["fastchat", *judges]),
        scale=SHARE,
        definition=phrase("formats.win_rate"),
    )
    for case in draft.cases:
        played = games.get(case.id, {})
        rates = {"win_rate": mean(played.values())}
        for rival, against in grouped(played, lambda game: game[0]).items():
            rates[f"win_rate/{rival}"] = mean(played[game] for game in against)
        for name, rate in rates.items():
            if rate is not None:
                case.metrics[name], draft.scorers[name] = rate, scorer
    if judges:
        draft.headline = draft.headline or "win_rate"
        draft.judge_model = draft.judge_model or judges[0]


def _won(row: Node, side: str) -> float | None:
    """The judge sees a pair in both orders, and it is a tie unless it picks the same twice."""
    winners = {row["g1_winner"].name, row["g2_winner"].name}
    if not winners <= {*_SIDES, "tie"}:
        return None
    return 0.5 if len(winners) > 1 or "tie" in winners else float(side in winners)


FORMAT = Format(
    "fastchat",
    detect=lambda source: _role(source) is not None,
    read=read,
    is_companion=lambda source: _role(source) not in (None, "answers"),
)
