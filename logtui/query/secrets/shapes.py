"""What a credential looks like: a known token, a private key, or a value in a telling place."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from logtui.parsers.text.patterns import lazy

Span = tuple[int, int]

MASK = "***"
# Anything shorter that is called a token is a lexer's or a language model's.
_SHORTEST_TOKEN = 6

_START = r"(?<![A-Za-z0-9])"
# A tool may have taken the middle out, as pytest does: 'ghp_16C7e42F...7Ae178B4a'.
_REST = r"[\w-]*+(?:\.\.\.[\w-]++)?+"
_QUOTE = r"""\\{0,3}+["']"""
# Up to a space or a quote, but not into the next `&name=` or `,name=`, nor a closing bracket.
_VALUE = r"""(?:[^\s"'`&,;\\)\]}…]|[&,;)\]}](?=\w{1,99}+(?![=:])))++"""
# Between an option and its value: on a command line, or in a list of words as Python prints it.
_NEXT_WORD = rf"(?: |{_QUOTE}, ?+)"
_NAMES = (
    r"(?i:token|secret|passw(?:or)?d|passphrase|(?<=[_-])(?:pass|pwd)|_auth|credential"
    r"|(?:api|access|account|secret|private|signing|encryption|license|master)[_-]?+key(?:_base)?+)"
)

# Each row has words of which its pattern needs one, in lower case. Group 1 is the secret.
_SHAPES = (
    (  # GitHub, GitLab, Slack, Stripe, PyPI, Docker Hub, Vault, Buildkite and Google
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glcbt- glptt- xox xapp- k_live_ "
        "k_test_ whsec_ pypi-age dckr_pat_ hvs. bkua_ aiza ya29. gocspx- sk- wandb_v1_",
        rf"{_START}((?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt|cbt|ptt)-|xox[abeprs]-|xapp-|whsec_"
        r"|[sr]k_(?:live|test)_|pypi-AgE|dckr_pat_|hvs\.|bkua_|AIza|ya29\.|GOCSPX-|sk-ant-|sk-proj-"
        rf"|wandb_v1_)(?=[a-z_-]{{0,40}}+[A-Z\d]|[a-z]{{20}})[\w-]{{4}}{_REST})",
    ),
    (  # Hugging Face, npm and OpenAI: ordinary names begin like these too
        "hf_ npm_ sk-",
        rf"{_START}((?:hf_|npm_|sk-)(?:[A-Za-z0-9]{{30}}|[A-Za-z0-9]{{4,29}}+(?=\.\.\.\w|…)){_REST})",
    ),
    ("akia asia", rf"{_START}(A[KS]IA[A-Z0-9]{{16}})(?![A-Za-z0-9])"),
    ("sg.", rf"{_START}(SG\.[\w-]{{22}}\.[\w-]{{20,}}+)"),
    ("eyj", r"(?<![\w-])(eyJ[\w-]{10,}+(?:(?:\.++[\w-]++)++|(?=…)))"),  # a JSON web token
    (
        "hooks.slack.com /api/webhooks/",
        r"(?:hooks\.slack\.com/\w{1,20}+|discord(?:app)?\.com/api/webhooks)/([\w/-]{8,}+)",
    ),
    (
        "-----begin",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){8,}+)",
    ),
    (  # a password in a URL, a token in its user's place, and a URL that is cut before its `@`
        "://",
        r"://(?:[^\s/:@]{0,200}+:(?=(?:[^\s/@]{0,999}+@|(?!\d)[^\s/@\]]{1,999}+(?:$|(?<=…))))"
        r"|(?=[\w-]{20,999}+@))([^\s/@…]++(?:@[^\s/@\"']{1,200}+(?=@))*+)",
    ),
    (
        "sig= signature= key=",
        r"[?&](?i:sig|(?:x-amz-|x-goog-|)signature|key(?==[\w%+/=.~-]{16}))=([\w%+/=.~-]{6,}+)",
    ),
    (
        "authorization",
        rf"(?i:authorization)(?:{_QUOTE})?+ ?+[:=,] ?+\[?+b?(?:{_QUOTE})?+"
        r"(?:(?i:bearer|basic|token|digest|negotiate|api-?key|bot) ++|(?=[A-Za-z_.-]{0,99}+\d))"
        r"([\w+/=.~:-]{4,}+)",
    ),
    ("bearer", r"(?i:bearer) (?=[A-Za-z_.-]{0,99}+\d)([\w+/=.~-]{8,}+)"),
    ("cookie", rf"""(?i:cookie)(?:{_QUOTE})?+: (?:{_QUOTE})?+[\w.-]{{1,99}}+=([^"'\n…]{{8,}}+)"""),
    (
        "curl",
        rf"""[ '"](?:-u(?:{_NEXT_WORD})?+|--(?:proxy-)?user(?:=|{_NEXT_WORD}))(?:{_QUOTE})?+"""
        rf"[^\s:]{{1,200}}+:(?!//)({_VALUE})",
    ),
    (
        "curl",
        rf"""[ '"](?:-b|--cookie){_NEXT_WORD}(?:{_QUOTE})?+[\w.-]{{1,99}}+=([^"'\s…]{{6,}}+)""",
    ),
    (
        "login sshpass mysql",
        rf"""(?:(?:[ '"]login|sshpass)['",]{{0,2}}+(?: \S{{1,200}}+){{0,6}}? """
        rf"""['"]?+-p(?:{_NEXT_WORD})?+"""
        r"|mysql\w{0,9}+(?: \S{1,200}+){0,8}? -p)"
        rf"(?:{_QUOTE})?+({_VALUE})",
    ),
)
_PATTERNS = [lazy(pattern) for _, pattern in _SHAPES]

# `_NAMED` needs one of these. A test's name seldom has it, though it may well have such a word.
_NAME_ENDS = r"(?i)(?:token|secret|pass(?:wd|word|phrase|)|pwd|_auth|credential|key|_base)[^\w.-]"
_NAMED = lazy(
    rf"(?<![\w.-])(?=(?P<name>[\w.-]{{1,99}}+))[\w.-]{{0,90}}{_NAMES}(?![\w.-])(?:{_QUOTE}\]?+)?+"
    r"(?P<link> {0,30}+(?:=>|:=|=(?!=)|:(?!:)) {0,30}+| \.{3,99}+ |,?+ )"
    rf"""(?:b?(?:{_QUOTE})(?P<quoted>(?:(?<=')[^'\n…]++|[^"\n…]++))|(?P<bare>{_VALUE}))"""
)
# A tokenizer's and a parser's tokens, a test's name, and GitHub's permission.
_OTHER_NAME = lazy(
    r"(?i)(?:.*[_.-]|)(?:[be]os|pad|unk|sep|cls|mask|per|max|num|next|first|last|start|end|stop"
    r"|special|image|unexpected|dedup|publickey)_?token|id-token|(?-i:(?:.*\.|)(?:test_|Test).*)"
)
_NO_VALUE = lazy(
    r"(?i:none|null|nil|undefined|true|false|yes|no|str|string|\[?(?:masked|secure|redacted|hidden)\]?)$"
    r"|\*++$|x++$|\$[{(]|\$[A-Z_][A-Z_\d]*+$"
    r"|[<{\[(=-]|%[s(]|[A-Za-z_][\w.]*+[(\[]|\s|\.\.\.$|https?://|\d++\.\d[\de+-]*+$"
)
_WORD_OR_CODE = lazy(r"[A-Za-z-]{1,19}+[.:!?]?+$|[A-Za-z]*+[_.][A-Za-z_.]*+:?+$|[\d.]{1,5}+$")
_AFTER_A_WORD = lazy(r"(?<=[a-z] )")


@cache
def _sieve() -> Any:
    """Tells which rows' words a text has. RE2 sees that several times faster than `re` does."""
    import re2

    sieve = re2.Set.SearchSet()
    for words, _ in _SHAPES:
        sieve.Add(f"(?i){'|'.join(map(re2.escape, words.split()))}")
    sieve.Add(_NAME_ENDS)
    sieve.Compile()
    return sieve


def may_hold_secret(data: bytes) -> bool:
    return bool(_sieve().Match(data))


def secrets_in(text: str) -> list[Span]:
    """They may overlap."""
    spans: list[Span] = []
    text = text.replace("\t", " ").replace("\xa0", " ")  # the shapes know only spaces
    for row in _sieve().Match(text.encode(errors="replace")) or ():
        if row < len(_PATTERNS):
            found = _PATTERNS[row].finditer(text)
            spans += (each.span(1) for each in found if not _NO_VALUE.match(each[1].strip()))
        else:
            spans += _named_values(text)
    return spans


def masked(text: str, spans: list[Span] | None = None) -> str:
    pieces, done = [], 0
    for start, stop in sorted(secrets_in(text) if spans is None else spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, stop)
    return "".join(pieces) + text[done:]


def _named_values(text: str) -> Iterator[Span]:
    """`API_TOKEN=…`, `"password": "…"` and `--token …`, but not `Unexpected token: foo`."""
    at = 0
    while found := _NAMED.search(text, at):
        at, group = found.end("link"), "quoted" if found["quoted"] else "bare"
        if _is_secret(found, found[group]):
            at = found.end(group)
            yield found.start(group), found.start(group) + len(found[group].rstrip("\\"))


def _is_secret(found: re.Match[str], value: str) -> bool:
    name, link = found["name"], found["link"]
    if _OTHER_NAME.fullmatch(name) or _NO_VALUE.match(value):
        return False
    if link in (" ", ", "):
        return name.startswith("--") and (bool(found["quoted"]) or not _WORD_OR_CODE.match(value))
    if name.lower().endswith("token") and len(value) < _SHORTEST_TOKEN:
        return False
    if found["quoted"] or name.isupper():
        return True
    in_a_sentence = (
        ":" in link and name.isalpha() and _AFTER_A_WORD.match(found.string, found.start())
    )
    may_be_code = link == " = " or value.lower().endswith(name.lower())
    return not ((in_a_sentence or may_be_code) and _WORD_OR_CODE.match(value))
