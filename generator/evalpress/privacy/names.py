"""Which names announce a secret, and which values could be one.

Answers are evidence, so a value stays when it is a placeholder, a piece of code or a description.
"""

import re
from functools import lru_cache

MASK = "[redacted]"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Only the end of a name counts: `api_key` holds a key, `api_key_name` and `max_tokens` don't.
_PASSWORD = re.compile(
    r"(pass ?(word|phrase)s?|passwd|passcode|\bsenhas?|\bpalavra passe|requirepass"
    r"|\b(db|database|smtp|mail|email|admin|user|root|ftp|sftp|ssh|mysql|pg|postgres|redis|mongo"
    r"|rabbitmq|ldap|proxy|auth|wifi|vpn|login|app|api|key|store|default|bind) ?(pass|pwd|pw))$"
)
_KEY = re.compile(
    r"(authorization"
    r"|(api|access|secret|private|auth|account|subscription|license|master|signing|encryption"
    r"|service|role|client|app|llm|openai|anthropic|azure|gemini|google|groq|mistral|cohere"
    r"|deepseek|together|openrouter|fireworks|maritaca|pinecone|supabase) ?keys?"
    r"|(client|api|app|jwt|webhook|signing|session|consumer|auth) ?secret|secret key base"
    r"|connection string|protection bypass"
    r"|(api|access|auth|refresh|bearer|session|private|security|hf|hub|github|bot) ?token"
    r"|\bchave (d[ae] )?(api|acesso|secreta|privada)|\btoken de acesso)$"
)
_LIKELY = re.compile(r"\b(token|secrets?|segredo|credentials?|auth|bearer|cookies?|pwd|dsn)$")
# A language model's tokens are not credentials, and neither are those that turn a page.
_OTHER_TOKEN = re.compile(
    r"\b(eos|bos|eot|pad|unk|sep|cls|mask|stop|start|end|first|last|next|per|special|prefix"
    r"|think|image|max|input|output|answer|top|page|pagination|continuation|cursor|design) token$"
)

# Words that programmers name things with, and that examples put where a secret would be.
_CODE_WORDS = word_set(
    """
    access admin api app arg args auth base bearer body buffer bytes char chave client config
    confirm cred credential credentials creds current data database db decoded decrypted default
    digitada dummy encoded encrypted entered env example exemplo fake field form from generated
    get hash hashed header here id informada input jwt key load meu minha my name new nova novo
    old optional options param params pass passphrase passwd password placeholder plain pw pwd
    raw ref refresh req request response result sample saved secret secure segredo senha session
    settings seu some store stored str string strong sua temp test text the token type user
    usuario valor value var vault your
    """
)
# What is said about a password, and what software is shipped with.
_ORDINARY = word_set(
    """
    absent admin alphanumeric anonymous anything ausente basic blank boolean changeit changeme
    confidential contraseña correct correta curta digest empty error example false foobar forte
    fraca guest hidden incorrect incorreta integer invalid inválida invalida kennwort lembrar
    mandatory mascarada medium missing mysql média necessária nenhuma never nil none null
    nullable number oauth obrigatoria obrigatorio obrigatória obrigatório oculta okay opcional
    optional passwort pending pessoal postgres present private public redacted redis required
    reset root same secreta segura sensitive short sigilosa string strong text true undefined
    unknown unset valid valida varchar vazia vazio válida weak write-only writeonly wrong
    """
)
_PAST_PARTICIPLE = re.compile(
    r"(?:[a-z]{2,}ed|(?:alter|troc|expir|bloque|atualiz|envi|ger|cadastr|criptograf|inform)ad[ao]"
    r"|(?:re)?definid[ao]|omitid[ao]|removid[ao])"
)
_TECHNICAL = (
    r"base(?:32|58|64)(?:url)?|sha-?\d{1,3}|md5|aes-?\d{3}|rsa-?\d{4}|[herp]s(?:256|384|512)"
    r"|argon2(?:id|i|d)?|pbkdf2|oauth-?[12](?:\.\d)?|utf-?8|x509|ed25519|wpa[23]|[2m]fa|1password"
    r"|u?int(?:8|16|32|64)|(?:erc|bep|trc)-?\d{2,4}|fido2|auth0|ec2|k8s|s3|v\d|uuid-?v?\d|bip-?39"
)
_TECHNICAL_WORD = re.compile(_TECHNICAL, re.IGNORECASE)
_DESCRIPTION = re.compile(
    r"(?:(?:min|max|mín|máx)[\w.]{0,4}?[-:=]?)?\d{1,4}(?:(?:-|–|-to-|-a-)\d{1,4})?\+?[-_]?"
    r"(?:(?:char|digit|letter|word|bit|byte|day|hour|minute|month|step|factor|caracter|d[ií]gito"
    r"|dia|hora)[a-z-]*|%)?"
    r"|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]*)?|\d\d?/\d\d?/\d{2,4}|v?\d+\.\d+(?:\.\d+)?%?"
    rf"|(?:{_TECHNICAL})(?:[-_/+](?:{_TECHNICAL}|[a-z]{{2,10}}|\d{{1,3}}))*"
    rf"|[a-z]{{2,10}}[-_/](?:{_TECHNICAL})",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\[redacted|\[secret|<[\w .:-]*(?:>|$)|\[[\w .:-]*\]?$|\{[\w .:\[\]{}$-]*(?:[}('\"]|$)"
    r"|[$#%]\{|\$\(|%\(|%[sdr]$|%\w+%$|<%|<\?|\.\.\.|…|[\w-]{0,12}(?:\.\.\.|…|\*{3}|•{3})"
    r"|(?i:(?:your|seu|sua|insert|replace|enter|coloque|insira|digite|cole)[-_ ])|YOUR"
    r"|(?i:.*[-_ ](?:here|aqui)$|(?:[a-z]{2,10}[-_]){0,2}x{3,}(?:[-_]x+)*$)|[\W_]*$"
)
_VARIABLE = re.compile(r"\$(?:env:\w+|\d|_[A-Z]+.*|\w+->.*|[A-Z_]+\d?(?:_[A-Z\d]+)*|[a-z_]+)")
_LOCATION = re.compile(
    r"(?:~|\.{1,2}|[A-Z]:)?(?:/\.?[a-z][a-z\d_.-]*){2,}/?|[~.]{1,2}/[\w./-]+|[a-z]+://.*|arn:.*"
    r"|[\w.-]+\.(?:com|org|io|net|dev)/.*"
    r"|projects/.*|[\w./-]+\.(?:pem|key|json|txt|env|ya?ml|p12|pfx|crt|pub|jks)"
)
_CALL_OR_ATTRIBUTE = re.compile(
    r"[&*@!]?(?:[A-Za-z_]+\d{0,3}[A-Za-z_]*(?:\??\.|::|->))*(?P<name>[A-Za-z_]\w*)[(\[].*"
    r"|[&*@!]?(?:[A-Za-z_]+(?:\d|64|256)?(?:[?!]?\.|::|->))+[A-Za-z_]+(?:\d|64|256)?[A-Za-z_]*!?"
)
_SNAKE_CASE = re.compile(r"_*[a-z]+(?:_[a-z]+\d?)+|[A-Z]+(?:_[A-Z]+)+(?:_?\d)?")
_NAME_OF_WORDS = re.compile(r"[_$@:]?(?:[A-Z]?[a-z]+|[A-Z]++|[_-])++\d?")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Return whether the name may hold a secret. `token` and `secret` are everyday words too."""
    words = words_of(name)
    return is_sure_name(name) or bool(_LIKELY.search(words) and not _OTHER_TOKEN.search(words))


@lru_cache(maxsize=4096)
def is_sure_name(name: str) -> bool:
    """Return whether the name holds a secret wherever it stands, as `api_key` does."""
    return is_password_name(name) or bool(_KEY.search(words_of(name)))


def is_password_name(name: str) -> bool:
    """Return whether the name is that of a secret which a person chose."""
    return bool(_PASSWORD.search(words_of(name)))


def words_of(name: str) -> str:
    """Return the last words of a name in lower case, however they were joined."""
    return " ".join(_WORD.findall(name[-80:])).lower()


def is_placeholder(value: str) -> bool:
    """Return whether it stands where a secret would: `<token>`, `${API_KEY}`, `YOUR_KEY`."""
    if _PLACEHOLDER.match(value) or _VARIABLE.fullmatch(value):
        return True
    return is_code_name(value)


def is_code_name(value: str) -> bool:
    """Return whether it is made of a programmer's words, as `base64EncodedValue` is."""
    name = _TECHNICAL_WORD.sub("_", value)
    if len(value) > 80 or not _NAME_OF_WORDS.fullmatch(name):
        return False
    words = words_of(name).split()
    known = sum(word in _CODE_WORDS for word in words)
    # Random letters split into many short "words", one of which may happen to be known.
    if len(words) > 2 and sum(len(word) <= 2 and word not in _CODE_WORDS for word in words) > 1:
        return False
    return known > 0 and known * 2 >= len(words) - 1


def is_code(value: str) -> bool:
    """Return whether a value without quotes is an expression: a call, an attribute, a name."""
    if _SNAKE_CASE.fullmatch(value):
        return True
    match = _CALL_OR_ATTRIBUTE.fullmatch(value[:200])
    if match is None:
        return False
    called = match["name"]
    if called is None:
        return True
    is_name = bool(_NAME_OF_WORDS.fullmatch(_TECHNICAL_WORD.sub("_", called)))
    return is_name and (len(called) > 4 or called.isalpha())


def is_description(value: str) -> bool:
    """Return whether it says something about a secret: `required`, `8-character`, its path."""
    word = value.lower().rstrip("!?.")
    if word in _ORDINARY or _PAST_PARTICIPLE.fullmatch(word):
        return True
    if "|" in word and word.partition("|")[0] in _ORDINARY:  # required|min:8
        return True
    return len(value) <= 300 and bool(_DESCRIPTION.fullmatch(value) or _LOCATION.fullmatch(value))


def could_be_secret(value: str) -> bool:
    """Return whether it is neither a placeholder nor a description."""
    return not is_placeholder(value) and not is_description(value)


def looks_generated(value: str, shortest: int) -> bool:
    """Return whether it is long enough, and not a plain word or name."""
    if len(value) < shortest:
        return False
    if any(map(str.isdigit, value)) and any(map(str.isalpha, value)):
        return True
    return bool(re.search("[A-Za-z]{24}|(?:[a-z]{1,3}[A-Z]{1,4}){4}", value))


def looks_random(value: str) -> bool:
    """Return whether a machine made it, as it made a UUID and not `rotation-policy-2026`."""
    for part in re.split("[_.-]", value):
        if looks_generated(part, 12) and not re.fullmatch(r"(?:[A-Z]?[a-z]{2,}+)+\d{0,4}", part):
            return True
    return bool(re.fullmatch(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", value))
