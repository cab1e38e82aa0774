"""Names for steps whose own name says nothing, and what a step's name says about its job."""

from collections.abc import Iterable

from logtui.parsers.text.patterns import lazy

MAX_TITLE = 120

# Lines of a shell script that only prepare for the real work.
_PREAMBLE = lazy(
    r"\s*+(?:$|#|[{}()]|-|['\"]|\w++=(?:\$\(|\"[^\"]*+\"$|'[^']*+'$|\S*+$)|[\w-]++ ?\(\)"
    r"|(?:set|shopt|export|unset|local|cd|pushd|popd|source|echo|printf|trap|function|if|then"
    r"|elif|else|fi|for|while|do|done|case|esac|exit|mkdir|\.|\$ErrorActionPreference)(?:[ ;]|$))"
)
_SCRIPT_FILE = lazy(r"(?<![\w.-])[\w-][\w.-]{0,80}\.(?:sh|bash|py|ps1|bat)\b(?![.-])")
_COMMENT = lazy(r"\s*+#++ (?!shellcheck)(\w.*)")
_HOUSEKEEPING = lazy(
    r"(?i)^post\b|post actions|after_|cache|upload|artifact|archive|codecov|coveralls|clean[ _-]?up"
    r"|tear ?down|notif|slack|publish (?:test|code|unit)|test[ -]report|stop containers"
    r"|(?:print|dump|collect|show)\b.{0,30}\blogs?\b|(?:post-command|pre-exit) hook"
    r"|^Run (?:cat|kill) "
)


def is_telling(command: str) -> bool:
    return not _PREAMBLE.match(command)


def script_title(script: Iterable[str]) -> str | None:
    """The script file that a shell script runs, else its first real command or comment."""
    lines = [line.strip()[: 4 * MAX_TITLE] for line in script]
    code = [line for line in lines if not line.startswith(("#", "source ", ". ", "echo "))]
    # Of the scripts in an if-else chain, the last is the usual one.
    for line in reversed(code):
        if files := _SCRIPT_FILE.findall(line):
            return str(files[-1])
    for command in "\n".join(lines).replace("\\\n", "").split("\n"):
        if is_telling(command):
            return command.rstrip(" \\")[:MAX_TITLE]
    comments = (match[1] for line in lines if (match := _COMMENT.match(line)))
    return next((comment[:MAX_TITLE] for comment in comments), None)


def is_housekeeping(name: str) -> bool:
    """Whether a step looks like one that runs after the real work, however that went."""
    return bool(_HOUSEKEEPING.search(name.split(" --", 1)[0], 0, MAX_TITLE))
