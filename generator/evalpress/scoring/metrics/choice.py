"""Multiple choice and labels: the right one, and the one that a free-text answer chose."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase
from typing import Annotated, Any

from pydantic import BeforeValidator

from evalpress.errors import did_you_mean
from evalpress.schema import split_reasoning
from evalpress.scoring.checks.values import Term, Terms
from evalpress.scoring.structured.keys import StructuredKeys
from evalpress.scoring.terms import Searchable, fold

_MARKUP = re.compile(r"\\(?:text\w*|math\w*)|[*`$\"“”‘{}]|(?<!\w)['_]+|['’_]+(?!\w)|\\[()\[\]]")
_OPTION = r"(?:letra|alternativa|op[cç][aã]o|opci[oó]n|assertiva|item|letter|option|choice)"
_ANSWER = r"(?:resposta|respuesta|gabarito|answer|escolha)"
_RIGHT = r"(?:corre[c]?t[ao]?|cert[ao]|right|final|best|melhor|mais \w+|objetiva|escolhida)"
_IS = r"(?:é|e|seria|ser[aá]|es|est[aá]|is|would be|must be|should be)"
# Not the start of a word, of C++, of B.O. or of D'Ávila.
_LETTER = r"[(\[<]?(?<![\w'’])(?P<letter>[a-z])(?![\w+#]|[-.'’]\w)"
_NAMED = rf"(?:(?:a|la|the) )?(?P<named>(?:{_OPTION}:? ?){{1,2}})?"
_CUE = (
    rf"(?:(?<![a-z])(?:{_ANSWER}|{_OPTION}[ _]{_RIGHT}|{_RIGHT} {_OPTION}|correta|{_OPTION}(?= ?:))"
    rf"(?:[ _]{_RIGHT})?(?:,? (?:para|for|to|d[ae]) [^.:\n]{{1,60}}?(?= {_IS}\b))?"
    rf"(?:(?:, \w+,)? {_IS}\b(?:, \w+,)?)?"
    r"|\b(?:escolho|marco|marcaria|fico com|vou (?:de|n[ao])|choose|pick|select|go with)"
    r"|^resp?\.?(?= ?:)|^r(?= ?:))"
)
_STATEMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_CUE}(?P<pause> ?[:=>–—-])?\s{{0,4}}{_NAMED}{_LETTER}",
        rf"{_NAMED}{_LETTER}[)\]]? {_IS} (?:a |the |la )?(?:(?:{_OPTION}|{_ANSWER}) )?{_RIGHT}\b",
    )
]
_ALONE = re.compile(rf"\W*{_NAMED}{_LETTER}\W*", re.IGNORECASE)
_LISTED = re.compile(
    rf"^[-#> ]*{_NAMED}{_LETTER}(?: ?[)\].:,–—]| -| *$)", re.IGNORECASE | re.MULTILINE
)
_MENTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<named>{_OPTION} ){_LETTER}",
        rf"(?<!\S){_LETTER}[)\]]",
        rf"\b(?:é|seria|seja|is|it's) (?:a )?{_LETTER}(?=[.,!]|$)",
        rf"\b(?:portanto|logo|ent[aã]o|therefore|thus|hence|so)[,:]? (?:a )?{_LETTER}[.!]?$",
        rf"^{_LETTER} (?:porque|pois|j[aá] que|because|since)\b",
    )
]
_ALSO_A_WORD = "AEIOY"
_GOES_ON = re.compile(r" (?!(?:porque|pois|j[aá] que|é|est[aá]|because|since|is|as)\b)\w", re.I)
_ANOTHER = re.compile(
    rf"[)\]]? ?(?:,|/|(?i:ou|or|e|and) )\s?(?i:{_NAMED})\(?[A-J](?!\w| \w{{4}}| {_IS}\b| n[aã]o\b)"
)
_DENIED_BEFORE = re.compile(r"\b(?:n[aã]o|not|nem|nor|isn't)(?: \w+){0,2} $", re.IGNORECASE)
_DENIED_AFTER = re.compile(
    rf"[)\]]? (?:n[aã]o |is not|isn't|(?:{_IS} )?(?:incorre|errad|fals|wrong))", re.IGNORECASE
)
_CLASS_CUE = re.compile(
    r"\b(?:categor\w+|class\w*|label|rotulo|intent\w*|intencao|sentiment\w*|tipo|answer|resposta)"
    r"\"?(?: ?[:=]| e\b| is\b| como\b| as\b) ?\"?"
)
_USUAL_LETTERS = "ABCDE"
_LETTERED = re.compile(r"\(?([A-Za-z])(?:[).:]\s*(.*))?", re.DOTALL)


def find_letter(answer: str, options: Mapping[str, str]) -> str | None:
    """`options` maps each capital letter to its text, which may be empty."""
    text = unicodedata.normalize("NFKC", answer).replace("\\boxed", " answer: ")
    text = re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text)).strip()
    if (alone := _ALONE.fullmatch(text[:80])) and len(text) <= 80:
        letter = alone["letter"].upper()
        return letter if letter in options else _by_its_text(text, options)
    if stated := sorted(_found(_STATEMENTS, text, options), key=re.Match.end):
        last = stated[-1]  # an answer that reasons ends with its choice
        return None if _ANOTHER.match(text, last.end("letter")) else last["letter"].upper()
    listed = list(_found([_LISTED], text, options))
    if listed and listed[0].start() == 0 and not _ANOTHER.match(text, listed[0].end("letter")):
        stands_alone = _ALONE.fullmatch(text.partition("\n")[0][:80])
        if stands_alone or len(_letters(listed)) == 1:
            return listed[0]["letter"].upper()
    mentions = [*listed, *_found(_MENTIONS, text, options)]
    if any(_ANOTHER.match(text, mention.end("letter")) for mention in mentions):
        return None
    return _only(_letters(mentions)) if mentions else _by_its_text(text, options)


def find_label(answer: str, labels: Sequence[str]) -> str | None:
    """The class that the answer is, else the one it announces, else the only one it names."""
    text = _plain(answer)
    named = {_plain(label): label for label in labels}
    if whole := named.get(text) or named.get(text.strip(" .!\"'`[]")):
        return whole
    longest_first = sorted(named, key=len, reverse=True)
    for cue in reversed(list(_CLASS_CUE.finditer(text))):
        after = text[cue.end() : cue.end() + len(longest_first[0]) + 4]
        for name in longest_first:
            if re.match(rf"{re.escape(name)}(?!\w| o[ur] )", after):
                return named[name]
    found = []
    for name in longest_first:  # so that "not spam" is not also "spam"
        for written in Searchable(text).find(name):
            before = text[: text.index(written)][-40:]
            if not _DENIED_BEFORE.search(before):
                found.append(named[name])
            text = text.replace(written, "|")
    return _only(set(found))


def _found(
    patterns: Iterable[re.Pattern[str]], text: str, options: Mapping[str, str]
) -> Iterator[re.Match[str]]:
    for pattern in patterns:
        for match in pattern.finditer(text):
            before = text[max(match.start() - 40, 0) : match.start()]
            denied = _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(text, match.end("letter"))
            if match["letter"].upper() in options and not denied and not _is_a_word(match):
                yield match


def _is_a_word(match: re.Match[str]) -> bool:
    """As in "Resposta: A empresa deve…" and "the answer is a contract"."""
    letter, parts = match["letter"], match.groupdict()
    if letter.upper() not in _ALSO_A_WORD or not _GOES_ON.match(match.string, match.end("letter")):
        return False
    starts_sentence = parts.get("pause") or "\n" in match[0]
    return letter.islower() or bool(starts_sentence and not parts.get("named"))


def _by_its_text(text: str, options: Mapping[str, str]) -> str | None:
    letters = {words.rstrip("."): letter for letter, words in options.items() if words}
    return letters.get(find_label(text, list(letters)) or "") if letters else None


def _plain(text: str) -> str:
    return re.sub(r"(?<=\w)[_-](?=\w)", " ", fold(text))


def _letters(matches: Iterable[re.Match[str]]) -> set[str]:
    return {match["letter"].upper() for match in matches}


def _only(found: set[str]) -> str | None:
    return next(iter(found)) if len(found) == 1 else None


def _options(value: Any) -> Any:
    """From `[A, B]`, `ABCD`, `4`, `[red, blue]`, `[A) red, B) blue]` or `{A: red, B: blue}`."""
    if isinstance(value, dict):
        if not all(re.fullmatch("[A-Za-z]", str(letter)) for letter in value):
            raise ValueError("each option goes under one letter, as in `A: …`")
        return {letter.upper(): text or "" for letter, text in value.items()}
    if isinstance(value, str | int):
        count = int(value) if str(value).isdecimal() else 0
        value = list(ascii_uppercase[:count]) or re.findall(r"[^\s,;|]", str(value))
    if not isinstance(value, list):
        return value
    if not 2 <= len(value) <= len(ascii_uppercase):
        raise ValueError("give from 2 to 26 options; for more classes, use `labels`")
    options = dict(zip(ascii_uppercase, value, strict=False))
    marked = [_LETTERED.fullmatch(str(text)) for text in value]
    if [match and match[1].upper() for match in marked] == list(options):
        return {match[1].upper(): match[2] or "" for match in marked if match}
    return options


def _flag(value: Any) -> Any:
    return value == "true" if value in ("true", "false") else value


class MetricKeys(StructuredKeys):
    choice: Annotated[bool | Term | None, BeforeValidator(_flag)] = None
    choices: Annotated[dict[str, str] | None, BeforeValidator(_options)] = None
    label: bool | Term | None = None
    labels: Terms | None = None
    expected_tools: Terms | None = None
    relevant_docs: Terms | None = None

    def options(self, expected: str | None) -> dict[str, str]:
        """Those of `choices`; else A to E, or to J if the right one is later than E."""
        right = self._wanted(self.choice, expected).strip("(). ").upper()
        is_late = len(right) == 1 and right > _USUAL_LETTERS[-1]
        letters = ascii_uppercase[: max(10, ord(right) - ord("@"))] if is_late else _USUAL_LETTERS
        return self.choices or dict.fromkeys(letters, "")

    def right_letter(self, expected: str | None) -> str | None:
        if not self._asks_letter:
            return None
        return find_letter(self._wanted(self.choice, expected), self.options(expected))

    def right_label(self, expected: str | None) -> str | None:
        if not self._asks_label:
            return None
        named = {fold(label): label for label in self.labels or ()}
        label = self.label if self.label != "true" or "true" in named else True
        wanted = self._wanted(label, expected).strip()
        return named.get(fold(wanted)) if named else wanted or None

    def problem(self, expected: str | None) -> str | None:
        """Why a case with these keys could not be scored."""
        if self._asks_letter and self._asks_label:
            return "a case has either `choice` and `choices` or `label` and `labels`, not both"
        if self._asks_letter and not self.right_letter(expected):
            letters = ", ".join(self.options(expected))
            return f"give the right option, one of {letters}, as `choice` or `expected`"
        if self._asks_label and not self.right_label(expected):
            hint = did_you_mean(self._wanted(self.label, expected), self.labels or ())
            return f"give the right class, one of `labels`, as `label` or `expected`. {hint or ''}"
        return None

    @property
    def _asks_letter(self) -> bool:
        return bool(self.choices) if self.choice is None else bool(self.choice)

    @property
    def _asks_label(self) -> bool:
        return bool(self.labels) if self.label is None else bool(self.label)

    @staticmethod
    def _wanted(own: str | bool | None, expected: str | None) -> str:
        return own if isinstance(own, str) else split_reasoning(expected or "")[1]
