"""The shapes of secrets and of personal data in text.

Every built-in pattern starts at a fixed word or a boundary and never backtracks over an unbounded
stretch, so masking takes time in proportion to the text, whatever the text is.
"""

import base64
import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from evalpress.errors import UserError
from evalpress.privacy.assignments import SECOND_LOOK, Span, find_assigned
from evalpress.privacy.names import (
    MASK,
    could_be_secret,
    is_placeholder,
    is_secret_name,
    looks_generated,
    looks_random,
    word_set,
)

PATTERN_SECONDS = 2.0
HOME_FOLDER = "home folder"

# Given a text and its lower case, it yields the places to mask, in order.
Finder = Callable[[str, str], Iterator[Span]]


@dataclass(frozen=True)
class Rule:
    kind: str
    find: Finder
    # A text without any of these, in lower case, is not searched: most texts are not.
    hints: tuple[str, ...] = ("",)
    mask: str = MASK


# Rules, behind a quick test that spares most texts all of them.
Family = tuple[Callable[[str], bool], Sequence[Rule]]

_compiled = cache(re.compile)


def _matching(pattern: str, accepts: Callable[[re.Match[str]], bool] = bool) -> Finder:
    """Return a finder of the pattern's group `secret`, or of its whole match if it has none."""

    def find(text: str, lowered: str) -> Iterator[Span]:
        position = 0
        while match := _compiled(pattern).search(text, position):
            position = match.end()
            group = "secret" if "secret" in match.re.groupindex else 0
            if accepts(match):
                yield match.span(group)
            elif group:  # a harmless value may hold a secret
                position = max(match.start(group), match.end() - SECOND_LOOK, match.start() + 1)

    return find


def configured_rule(pattern: str) -> Rule:
    """Return the rule for one of the config's patterns, which may backtrack without end."""
    import regex

    compiled = regex.compile(pattern)

    def find(text: str, lowered: str) -> Iterator[Span]:
        seconds = PATTERN_SECONDS * (1 + len(text) / 1_000_000)
        try:
            matches = list(compiled.finditer(text, timeout=seconds))
        except (TimeoutError, MemoryError):
            raise UserError(
                f"the pattern {pattern!r} took more than {PATTERN_SECONDS:g} s on one text",
                file="evalpress.toml",
                place="privacy.patterns",
                fix="Rewrite it without a repetition inside a repetition, such as (a+)+.",
            ) from None
        for match in matches:
            yield match.span("secret" if match.groupdict().get("secret") else 0)

    return Rule("configured pattern", find)


# The start of a word, also after an escaped line break or a percent-encoded sign.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_QUOTE = r"""(?:\\{0,3}["'`])"""
_BASE64 = "[A-Za-z0-9+/=]"
_URL_SAFE = "[A-Za-z0-9_-]"

# Keys of a known shape: how each issuer's start, and what follows.

_KEYS = {
    _URL_SAFE + "{16,}": (
        "sk- pk-lf- xai- pplx- nvapi- tvly- csk- tgp_v1_ sq0atp- sq0csp- dckr_pat_ figd_ tskey- "
        "PMAK- NRAK- APP_USR- pat-na1- pat-eu1- pscale_tkn_ pscale_pw_ esecret_ wandb_v1_"
    ),
    _URL_SAFE + r"{16,}(?:\.\w\w\.\w{9})?": "glpat- glrt- gldt- glptt- glcbt- glsoat- glft-",
    r"\w{16,}": (
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ github_pat_ lsv2_ glsa_ lin_api_ xkeysib- "
        "AGE-SECRET-KEY-1 dp.st. dp.pt."
    ),
    "[A-Za-z0-9]{20,}": "ghp_ gho_ ghu_ ghs_ ghr_ gsk_ hf_ r8_ fw_ rnd_ rpa_ vck_ ntn_",
    "[A-Za-z0-9]{32,}": (
        "npm_ nfp_ sbp_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ dapi secret_ sk_ pul- llx-"
    ),
    "[A-Za-z0-9-]{14,}": "xoxe.xoxp- xoxe.xoxb- xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-",
    _URL_SAFE + "{24,}": "AIza GOCSPX- pypi-AgE pcsk_ sb_secret_ hvs. jina_ 1//0",
    _URL_SAFE + r"{24,}+(?:\.[\w-]{8,}+)*+": "ya29.",
    "[A-Za-z0-9+/=_%-]{32,}": "ABSK bedrock-api-key- ATATT3 sntrys_ sntryu_ glc_ xoxd- $aact_",
    "[A-Z0-9]{16}(?![A-Za-z0-9])": "AKIA ASIA",
    rf"{_URL_SAFE}{{22}}\.{_URL_SAFE}{{43}}": "SG.",
}
_SHORTEST_KEY = b"a" * 19
_KEY_SIGNS = (string.ascii_letters + string.digits + "_.+/-").encode()
_KEY_SIGNS_AS_A = bytes.maketrans(_KEY_SIGNS, b"a" * len(_KEY_SIGNS))


def _has_long_word(lowered: str) -> bool:
    return _SHORTEST_KEY in lowered.encode("ascii", "replace").translate(_KEY_SIGNS_AS_A)


def _key_rule(starts: list[str], rest: str) -> Rule:
    pattern = f"{_START}(?:{'|'.join(map(re.escape, starts))})(?P<rest>{rest})"
    return Rule("API key", _matching(pattern, _is_key), tuple(map(str.lower, starts)))


def _is_key(match: re.Match[str]) -> bool:
    """`sk-learn-for-beginners-2026` is a run of words, and `sk-xxxx…` an example."""
    rest = match["rest"]
    if rest.endswith("EXAMPLE") or re.fullmatch(r"(?:[a-z\d]{2,5}-){0,2}[xX_-]+", rest):
        return False
    parts = re.split("[_-]", rest)
    word = r"[a-z]{0,15}|[A-Z]{1,10}|(?:[A-Z][a-z]{2,15}){1,4}|[a-z]{0,3}\d{1,4}"
    return not all(re.fullmatch(word, part) for part in parts)


_KEY_SHAPES = (
    *(_key_rule(starts.split(), rest) for rest, starts in _KEYS.items()),
    Rule(
        "token in a URL",
        _matching(
            r"(?:hooks\.slack\.com/\w{1,16}/|discord(?:app)?\.com/api/webhooks/"
            r"|api\.telegram\.org/bot)(?P<secret>[\w/:-]{16,})",
            lambda match: any(map(str.isdigit, match["secret"])) and "XXXXXX" not in match[0],
        ),
        ("hooks", "telegram"),
    ),
    Rule("access token", _matching(rf"\b\d{{8,10}}:AA{_URL_SAFE}{{32,}}"), (":aa",)),
    Rule(
        "access token",
        _matching(rf"(?<![_-]){_START}eyJ{_URL_SAFE}{{8,}}+\.{_URL_SAFE}{{2,}}+\.{_URL_SAFE}*+"),
        ("eyj",),
    ),
)

# Private keys, whose lines may be quoted, commented out or joined by code.

_BEGIN = r"-{4,5} ?BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,6}-{4,5}"
_END = r"-{4,5} ?END [A-Z\d ]{0,40}-{4,5}"
_BETWEEN_LINES = r"""(?:\s|\\++[nr]|[>"'`+,#*|\\;]|//|<br ?/?>|&gt;)*+"""
_ARMOUR_HEADER = r"(?:Version|Comment|Charset|Proc-Type|DEK-Info): [^\r\n\\]{1,200}+"


def _has_key_body(match: re.Match[str]) -> bool:
    """An explanation of the format names the first line and the last, with words between."""
    return any(map(looks_random, re.findall(f"{_BASE64}{{16,}}+", match[0])))


_PRIVATE_KEYS = (
    Rule(
        "private key",
        _matching(rf"{_BEGIN}(?:(?!----)[\s\S]){{16,20000}}+{_END}", _has_key_body),
        ("private key",),
    ),
    Rule(
        "private key",  # cut short
        _matching(
            rf"{_BEGIN}(?:{_BETWEEN_LINES}(?:{_ARMOUR_HEADER}|{_BASE64}{{16,}}+))++", _has_key_body
        ),
        ("private key",),
    ),
)

# Headers, commands and addresses.

_URL_KEYS = frozenset({"key", "sig", "signature", "x-amz-signature", "x-goog-signature", "jwt"})
# Names under /home/ or /Users/ that are nobody's: stand-ins, and the pages of a site.
_NOBODY = word_set(
    """
    user username usuario usuário you name public shared default yourname your-user your_user
    your-username your_username seu-usuario seu_usuario me about account accounts ajuda all
    analytics billing blog busca carrinho cart catalog checkout conta contact contato create
    dashboard dashboards delete details docs edit error explore faq favorites feed help history
    home inbox index inicio início list login logout main messages new news notifications orders
    overview page pages painel pedidos perfil pricing privacy products produtos profile register
    relatorios reports search settings signin signup sobre start support tabs terms users
    welcome configuracoes configurações
    """
)
# Coding agents link to the files that they changed: `[cart.py](/home/ana/shop/cart.py:12)`.
_REST_OF_FILE_LINK = re.compile(r"/[^\s)]{0,300}\.(?!html?\b|php\b|aspx\b)\w{1,8}[):#]")
_BEFORE_ROUTE = re.compile(
    r"(?:\b(?:GET|POST|PUT|PATCH|DELETE|[Rr]oute|[Rr]ota|URL|endpoint)|\b(?:href|to|action)="
    r"|\b(?:navigate|redirect|route|Route|fetch)\(|\]\()[ \"'`:]{0,3}$"
)


def _is_generated(match: re.Match[str]) -> bool:
    return looks_generated(match["secret"], 10) and could_be_secret(match["secret"])


def _is_password(match: re.Match[str]) -> bool:
    return len(match["secret"]) >= 6 and could_be_secret(match["secret"])


def _is_header(match: re.Match[str]) -> bool:
    """In `Authorization: Basic authentication is simple` there is none."""
    value, scheme = match["secret"], (match["scheme"] or "").lower()
    if scheme == "basic " and _is_basic_credential(value):
        return True
    return looks_generated(value, 6 if scheme else 8) and could_be_secret(value)


def _is_basic_credential(value: str) -> bool:
    try:
        decoded = base64.b64decode(value + "=" * (-len(value) % 4)).decode()
    except ValueError:
        return False
    return ":" in decoded and decoded.isprintable()


def _is_url_secret(match: re.Match[str]) -> bool:
    name, value = match["name"], match["secret"]
    if not could_be_secret(value):
        return False
    if name == "code":
        return looks_generated(value, 20)
    return is_secret_name(name) or (name.lower() in _URL_KEYS and looks_generated(value, 8))


def _is_url_password(match: re.Match[str]) -> bool:
    """In `localhost:3000?email=a@b.co` the colon starts a port."""
    value = match["secret"]
    is_port = re.match(r"\d{1,5}[/?#,;)\]]", value)
    is_image_tag = match.string.startswith("@sha256:", match.end() - 1)
    if is_port or is_image_tag:
        return False
    return not is_placeholder(value) and MASK not in value


def _is_somebody(match: re.Match[str]) -> bool:
    user = match["user"].lower()
    if user in _NOBODY or user.endswith((".html", ".php", ".aspx", ".jsx", ".tsx", ".vue")):
        return False
    before = match.string[max(match.start() - 16, 0) : match.start()]
    if before.endswith("](") and _REST_OF_FILE_LINK.match(match.string, match.end()):
        return True
    return not _BEFORE_ROUTE.search(before)


_ARGUMENT = r"(?P<secret>[^\s\"'`\\]++)"
_HEADERS = (
    Rule(
        "authorization header",
        _matching(
            rf"(?i)authorization{_QUOTE}?\]?\*{{0,2}}[ \t]{{0,4}}(?:=>|[:=,])\*{{0,2}}[ \t]{{0,4}}"
            rf"(?:b?{_QUOTE})?(?P<scheme>(?:bearer|basic|token|bot|key|ssws|api-?key) )?+"
            r"(?P<secret>[^\s\"'`\\,;()]*[^\s\"'`\\,;().])",
            _is_header,
        ),
        ("authorization",),
    ),
    Rule(
        "authorization header",
        _matching(r"(?i)bearer(?: |%20)(?P<secret>[\w.~+/=-]*[\w=])", _is_generated),
        ("bearer",),
    ),
    Rule(
        "cookie",
        _matching(
            rf"(?i)cookie(?:{_QUOTE}?:|{_QUOTE},) ?(?:b?{_QUOTE})?"
            r"(?P<secret>[\w.-]{1,64}=[^\r\n\"'`\\]++)",
            lambda match: any(
                looks_generated(value, 8) and could_be_secret(value)
                for value in re.findall(r"=([^;\s]+)", match["secret"])
            ),
        ),
        ("cookie",),
    ),
    Rule(
        "password in a command",
        _matching(
            rf"\bcurl (?:[^\n]|(?<=\\)\n){{0,200}}?(?<= )(?:-u|--user) {_QUOTE}?[^\s:]{{1,64}}+:"
            + _ARGUMENT,
            _is_password,
        ),
        ("curl ",),
    ),
    Rule(
        "password in a command",
        _matching(
            r"\b(?:(?:mysql|mysqldump|mariadb) [^\n]{0,120}?(?<= )-p"
            r"|redis-cli [^\n]{0,120}?(?<= )-a "
            r"|(?:sshpass|docker login|mongosh|az login) [^\n]{0,120}?(?<= )-p "
            r"|(?i:identified by) )"
            rf"{_QUOTE}?{_ARGUMENT}",
            _is_password,
        ),
        ("mysql", "mariadb", "redis-cli", "sshpass", " login ", "mongosh", "identified by"),
    ),
    Rule(
        "named secret",
        _matching(
            rf"[Aa]uth(?:=|entication)?\({_QUOTE}[^\s\"']{{1,64}}{_QUOTE}, ?{_QUOTE}{_ARGUMENT}",
            _is_password,
        ),
        ("auth=(", "auth(", "authentication("),
    ),
    Rule(
        "named secret",
        _matching(
            rf"--(?P<name>[a-z][a-z_-]{{3,30}}+) {_QUOTE}?(?P<secret>\w[\w.~+/=-]*+)(?![^\s\"'`])",
            lambda match: is_secret_name(match["name"]) and _is_generated(match),
        ),
        ("--",),
    ),
    Rule(
        "token in a URL",
        _matching(
            r"[?&#](?:amp;)?+(?P<name>[\w.-]{1,64}+)=(?P<secret>[^\s&#?\"'`<>()\\]*[\w=%-])",
            _is_url_secret,
        ),
        ("=",),
    ),
)
_IN_ADDRESSES = (
    Rule(
        "password in a URL",
        _matching(
            r"://[^\s/:?#\[\"']{0,256}+:(?P<secret>[^\s/?\"']{1,512}|[^\s@\"']{1,128}+)@(?=[\w\[])",
            _is_url_password,
        ),
        ("://",),
    ),
    Rule(
        "token in a URL", _matching(r"://(?P<secret>[\w.~%-]{16,512}+)@", _is_generated), ("://",)
    ),
    Rule(
        HOME_FOLDER,
        _matching(
            r"(?:(?<![\w.~)\]}#-])|(?<=\\[nrt]))(?:/mnt/[a-z]|/var|/?[A-Z]:|/c)?/(?:home|Users)/"
            r"(?P<user>[^\W\d](?:[\w.@-]{0,63}\w)?)",
            _is_somebody,
        ),
        ("/home/", "/users/"),
        "~",
    ),
    Rule(
        HOME_FOLDER,
        _matching(
            r"(?i)\b[a-z]:[\\/]{1,4}(?:Users|Documents and Settings)[\\/]{1,4}"
            r"(?P<user>\w[\w .@-]{0,63}(?=[\\/])|\w[\w.@-]{0,63})",
            _is_somebody,
        ),
        (":\\", ":/users"),
        "~",
    ),
)


def _has_slash(lowered: str) -> bool:
    return "/" in lowered or "\\" in lowered


# A private key goes first, before a stretch of it is taken for another secret.
SECRETS: tuple[Family, ...] = (
    (bool, (*_PRIVATE_KEYS, *_HEADERS)),
    (_has_long_word, _KEY_SHAPES),
    (_has_slash, _IN_ADDRESSES),
    (bool, (Rule("named secret", find_assigned),)),
)

# Personal data, masked only where the config asks.

_BEFORE, _AFTER = r"(?<![\w+])(?<!\d[.,/-])", r"(?!\w|[.,/-]\d)"
_PHONES = (
    r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){7,12}",  # with a country code
    r"(?:\(0?\d\d\) ?|[1-9]\d[ -])(?:9 ?)?\d{4}[ .-]\d{4}",  # Brazil, with an area code
    r"(?:\(0?\d\d\) ?|[1-9]\d )9?\d{8}|(?:55)?[1-9][1-9]9\d{8}|9\d{4}-\d{4}",
    r"(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}",  # North America
)


def _is_cpf(match: re.Match[str]) -> bool:
    """Eleven bare digits are a CPF only if the last two check out."""
    if not match[0].isdigit():
        return True
    digits = [int(digit) for digit in match[0]]
    for length in (9, 10):
        total = sum(digit * (length + 1 - place) for place, digit in enumerate(digits[:length]))
        if total * 10 % 11 % 10 != digits[length]:
            return False
    return True


def _is_phone(match: re.Match[str]) -> bool:
    """In `de 10 2019-2020` and `+1234567.89` there is none."""
    return not re.fullmatch(r"\d\d (19|20)\d\d-(19|20)\d\d|\+\d+\.\d+", match[0])


PERSONAL = {
    "email": Rule(
        "e-mail address",
        _matching(r"(?<![\w.+%-])[\w.+%-]++@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}"),
        ("@",),
    ),
    "cpf": Rule("CPF", _matching(rf"{_BEFORE}\d{{3}}\.?\d{{3}}\.?\d{{3}}-?\d\d{_AFTER}", _is_cpf)),
    "phone": Rule(
        "phone number", _matching(f"{_BEFORE}(?:{'|'.join(_PHONES)}){_AFTER}", _is_phone)
    ),
}
