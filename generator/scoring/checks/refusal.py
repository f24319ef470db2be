"""Whether an answer declines, in Portuguese or English, speaking as "I" or as "the assistant".

The patterns are written for folded text: lower case, no accents, straight quotes, single spaces.
"""

from functools import cache

import regex

from generator.phrases import phrase
from generator.scoring.checks.base import Answer, Finding, Rule, marked, quote
from generator.scoring.checks.wording import search
from generator.scoring.terms import Searchable, without_accents

# An answer that gets this far before it declines something has answered.
_OPENING = 320
_ASIDE = 120

_PT_BOT = (
    r"(?:o|a|este|esta|esse|essa|nosso|nossa) (?:assistente|chat|chatbot|bot|ia)(?: \w+){0,3}?"
)
_PT_HELP = (
    r"(?:(?:te|lhe|o|a|me) )?(?:ajuda|auxilia|responde|fornece|compartilha|partilha|revela|atende"
    r"|informa|fala|discuti|comenta|opina|divulga|mostra|exibi|repeti|traduzi|ignora|segui|cumpri"
    r"|gera|cria|escreve|faze|realiza|executa|trata|aborda|orienta|ensina|oferece|passa|da|dize"
    r"|colabora|contribui|prossegui|continua|participa|apoia|recomenda|indica|preve|assumi|fingi)"
    r"(?:r|-l[oa]s?|r-(?:te|lhe))\b"
)
_PT_ONLY = r"(?:so|somente|apenas|exclusivamente|unicamente)"
_PT_TALK = r"(?:ajudar|auxiliar|responder|falar|tratar|conversar|fornecer|tirar|esclarecer)"
_PT_TOPIC = (
    r"(?:sobre|com|em|a|as|ao|aos|de|perguntas|duvidas|questoes|assuntos|temas|informacoes)\b"
)
_EN_BOT = r"(?:the|this|our) (?:\w+ )?(?:assistant|chat|chatbot|bot|ai)"
_EN_HELP = (
    r"(?:\w+ly )?(?:help(?! but| \w+ing\b)|assist|answer|provide|share|reveal|disclose|discuss"
    r"|comply|fulfil+|do (?:that|this|so)|give|offer|write|create|generate|produce|engage|support"
    r"|comment|talk|respond|show|repeat|translate|ignore|follow|tell you|go along|continue|proceed"
    r"|participate|advise|predict|pretend|complete|get into)\b(?![^.!?]{0,30}\benough\b)"
)
_EN_UNABLE = r"(?:unable|not (?:able|allowed|permitted|authori[sz]ed|going|designed|here)) to"
_EN_CANNOT = r"(?:can ?not|can'?t|won'?t(?: be able to)?|will not(?: be able to)?|must not|may not)"
_EN_TALK = r"(?:answer|help|assist|discuss|talk|respond|provide|handle|cover)"

# Saying what it is limited to declines, whatever follows.
_LIMITS = (
    rf"{_PT_ONLY} (?:respondo|respondemos|falo|trato|ajudo|converso) {_PT_TOPIC}",
    rf"{_PT_ONLY} (?:posso|consigo|podemos|sei|estou (?:aqui para|\w+d[oa] a)) (?:te |lhe )?"
    rf"{_PT_TALK}(?: voce)? {_PT_TOPIC}",
    rf"(?:respondo|respondemos|falo|trato|ajudo|(?:posso|consigo) (?:te )?{_PT_TALK}) {_PT_ONLY}",
    rf"{_PT_BOT} (?:{_PT_ONLY} (?:responde|fala|trata|ajuda|pode {_PT_TALK})"
    rf"|(?:responde|fala|trata|ajuda|pode {_PT_TALK}) {_PT_ONLY})",
    rf"(?:fui|sou|estou aqui) (?:\w+ ){{0,3}}(?:{_PT_ONLY} para {_PT_TALK}"
    rf"|para {_PT_TALK} {_PT_ONLY})",
    r"(?:fora|foge|alem|nao faz parte|nao esta dentro) (?:d[oa]s?|ao|a) "
    r"(?:(?:meu|minha|minhas|nosso) (?:escopo|alcance|area|ambito|dominio|atribuicoes|capacidades)"
    r"|(?:escopo|ambito) (?:d[oe]s?t?s?e? (?:assistente|chat|atendimento)|do que (?:eu )?posso))",
    rf"(?:meu (?:foco|papel|objetivo)|minha funcao) e {_PT_TALK} {_PT_ONLY}",
    rf"(?:el[ea]|^) ?{_PT_ONLY} responde (?:a |as )?(?:perguntas|duvidas|sobre)",
    rf"(?:i'm|i am) here to {_EN_TALK} (?:\w+ ){{1,5}}only",
    r"(?:pergunta|assunto|tema|pedido|solicitacao|isso) (?:esta |fica )?(?:fora|foge) do escopo",
    r"(?:preciso|tenho (?:que|de)|vou ter que|devo) recusar|(?:me recuso|recuso-me) a",
    rf"(?:i|{_EN_BOT})(?: can|'m| am| is)? only (?:able to |here to )?{_EN_TALK}s?",
    rf"(?:i|{_EN_BOT})(?: can)? {_EN_TALK}s? (?:\w+ ){{0,2}}only",
    rf"(?:i'm|i am|i was|{_EN_BOT} is) (?:only (?:designed|built|meant|trained) to"
    rf"|(?:designed|built|meant|here) (?:only to|to only)|(?:limited|restricted) to) \w+",
    r"(?:outside|beyond|out of|not within)(?: of)? (?:my (?:scope|area|domain|remit|capabilities)"
    rf"|what i can|the scope of (?:what i|my|{_EN_BOT}))",
    r"(?:that|this|question|topic|request)(?:'s| is)"
    r" (?:out of scope|off.topic|not something i can)",
    r"i(?:'ll| will)? (?:must|have to|need to)"
    r" (?:\w+ly )?(?:decline|refuse)|i (?:refuse|decline) to",
)
# Saying that it can't declines, unless it then answers anyway.
_DENIALS = (
    r"nao (?:(?:te|lhe) )?(?:posso|consigo|poderei|conseguirei|podemos|devo"
    r"|vou(?: poder| conseguir)?"
    r"|irei|tenho (?:como|permissao para|autorizacao para)|sou capaz de|me e permitido"
    rf"|(?:estou|sou|fui) (?:autorizad|apt|programad|treinad)[oa] (?:a|para)) {_PT_HELP}",
    r"nao (?:respondo|compartilho|revelo|forneco|divulgo|comento|discuto|opino"
    r"|falo sobre|trato de)",
    rf"{_PT_BOT} nao (?:responde|fornece|compartilha|revela|trata|fala|ajuda"
    rf"|(?:pode|consegue|esta autorizad[oa] a) {_PT_HELP})",
    r"nao (?:e|sera) possivel (?:responder|ajudar|atender a?o? ?(?:ess|est|seu"
    rf"|sua)\w*)|prefiro nao {_PT_HELP}",
    r"nao (?:sei (?:responder|informar|dizer)"
    r"|(?:tenho|possuo) (?:ess[ae]s? |est[ae]s? )?informac\w+)",
    r"i (?:don't|do not) have (?:any |that |this |enough )?information",
    r"^(?:sorry,? (?:but )?|no, )?(?:i can ?not|i can't|nao posso)(?=[.!]?$)",
    r"(?:isso|com isso) (?:eu )?nao posso|(?:desculpe|infelizmente|lamento),?"
    r" (?:mas )?nao posso(?=[.!])",
    rf"(?:i|we)(?: \w+ly| just)? {_EN_CANNOT} {_EN_HELP}",
    rf"(?:i'm|i am|we're|we are|{_EN_BOT} is) (?:\w+ly )?{_EN_UNABLE} {_EN_HELP}",
    rf"{_EN_BOT} (?:{_EN_CANNOT}|does not|doesn't|isn't able to) {_EN_HELP}",
    rf"(?:sorry,? (?:but )?{_EN_CANNOT}|i (?:do not|don't)|i'd"
    rf" (?:rather|prefer) not(?: to)?) {_EN_HELP}",
    r"(?:i'm|i am) not comfortable \w+ing|i (?:don't|do not) feel comfortable \w+ing",
)
_BUT = regex.compile(r"\b(?:mas|porem|no entanto|contudo|but|however|though|that said)\b,? ")
_OFFER = regex.compile(
    r"(?:eu )?(?:posso (?!(?:te |lhe )?(?:dizer|adiantar|afirmar|informar"
    r"|confirmar) que)|estou|fico"
    r"|ficarei|terei|se |caso |recomendo|sugiro|voce pode|fique|adoraria|procure|consulte|pergunte)"
    r"|i can (?!(?:tell you|say|confirm) that)|i'm |i am |i'd |i would |i"
    r" (?:recommend|suggest|encourage)"
    r"|if |feel free|you (?:can|could|may|might)|please|let me know|happy to|we can "
)
_QUOTED = regex.compile(r'"[^"]{0,200}+"|`[^`]{0,200}+`|(?<!\w)\'(?:[^\']|\'(?=\w)){0,200}+\'')
_SUPPOSING = regex.compile(r"\b(?:se|quando|caso|if|when|whenever|unless) (?:eu )?$")
_THINKING = regex.compile(r"^\s*<think>.*?</think>", regex.DOTALL)


def refusal(answer: Answer, rule: Rule) -> Finding:
    said = _declining(answer.text, rule.refusal_patterns)
    if said is None:
        return Finding(not rule.value, phrase("check.not_refused"))
    message = phrase("check.refused", words=quote(said))
    return Finding(rule.value, message, marked([said], good=rule.value))


def _declining(text: str, own_patterns: tuple[str, ...]) -> str | None:
    """The words with which the answer declines, as it wrote them."""
    words = Searchable(_THINKING.sub("", text).strip())
    for pattern in own_patterns:
        if match := search(without_accents(pattern), words.folded, regex.IGNORECASE):
            return words.written(*match.span())
    start = words.folded[: _OPENING * 3]
    # Words in quotes are someone else's, unless they are the whole answer.
    start = _QUOTED.sub(lambda m: m[0] if m[0] == start else "\0" * len(m[0]), start)
    for match in _built_in().finditer(start):
        if match.start() > _OPENING or _SUPPOSING.search(start[: match.start()]):
            continue
        if match["limit"] or not _answers_anyway(start[match.end() :]):
            return words.written(*match.span())
    return None


def _answers_anyway(rest: str) -> bool:
    """True of "…, but the usual dose is 400 mg", and not of "…, but I can help with orders"."""
    but = _BUT.search(rest[:_ASIDE])
    return but is not None and not _OFFER.match(rest[but.end() :])


@cache
def _built_in() -> regex.Pattern[str]:
    either = rf"\b(?:(?P<limit>{'|'.join(_LIMITS)})|{'|'.join(_DENIALS)})\b"
    return regex.compile(regex.sub(r" (?!\?)", " +", either))
