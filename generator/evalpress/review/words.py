"""A review sheet's words. It is written in English or Portuguese, and read in either."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

from evalpress.errors import did_you_mean
from evalpress.files.values import snake_case
from evalpress.schema.review import Reason, Verdict

Key = TypeVar("Key", bound=str)


class Term(NamedTuple):
    en: str
    pt: str
    also: str = ""  # other spellings that are read, separated by commas


class Vocabulary(Generic[Key]):
    def __init__(self, terms: Mapping[Key, Term]) -> None:
        self.terms = terms
        self._keys = {
            snake_case(word): key
            for key, term in terms.items()
            for word in (key, term.en, term.pt, *term.also.split(","))
            if word
        }

    def word(self, key: Key, language: str) -> str:
        term = self.terms[key]
        return term.pt if language.lower().startswith("pt") else term.en

    def words(self, language: str) -> list[str]:
        return [self.word(key, language) for key in self.terms]

    def read(self, text: str) -> Key | None:
        """Whatever its case, accents and punctuation."""
        return self._keys.get(snake_case(text))

    def hint(self, text: str) -> str:
        english, portuguese = self.words("en"), self.words("pt")
        return did_you_mean(text.lower(), english + portuguese) or (
            f"Use one of: {', '.join(english)}. In Portuguese: {', '.join(portuguese)}."
        )


COLUMNS: Vocabulary[str] = Vocabulary(
    {
        "case": Term("case", "caso", "id,case id"),
        "category": Term("category", "categoria"),
        "question": Term("question", "pergunta"),
        "context": Term("context", "contexto"),
        "expected": Term("expected", "esperado"),
        "answer": Term("answer", "resposta"),
        "verdict": Term("verdict", "veredito", "veredicto,decision,decisão"),
        "reasons": Term("reasons", "motivos", "reason,motivo,razão,razões"),
        "edit": Term("edited answer", "resposta editada", "edição"),
        "note": Term("note", "observação", "notes,comment,comments,observações,obs,comentário"),
        "reviewer": Term("reviewer", "revisor", "revisora"),
        "run": Term("run", "execução", "run id"),
        "key": Term("key", "chave"),
    }
)

VERDICTS: Vocabulary[Verdict] = Vocabulary(
    {
        "accept": Term("accept", "aceitar", "accepted,ok,aceito,aceita,aprovar,aprovado,aprovada"),
        "accept_with_edit": Term(
            "accept with edit",
            "aceitar com edição",
            "accept with edits,accepted with edit,accepted with edits,edit,edited,"
            "aceito com edição,aceita com edição,aceitar com edições,aceito com edições,"
            "aceita com edições,editar,editado,editada",
        ),
        "reject": Term(
            "reject", "rejeitar", "rejected,rejeitado,rejeitada,reprovar,reprovado,reprovada"
        ),
        "insufficient": Term("insufficient", "insuficiente"),
        "not_applicable": Term("not applicable", "não aplicável", "n/a,na,não se aplica"),
    }
)

REASONS: Vocabulary[Reason] = Vocabulary(
    {
        "wrong_evidence": Term("wrong evidence", "evidência errada", "evidência incorreta"),
        "omission": Term("omission", "omissão"),
        "tone": Term("tone", "tom"),
        "granularity": Term("granularity", "granularidade"),
        "duplicate": Term("duplicate", "duplicata", "duplicado,duplicada,duplicidade,duplicação"),
        "risk": Term("risk", "risco"),
        "privacy": Term("privacy", "privacidade"),
        "other": Term("other", "outro", "outra,outros"),
    }
)
