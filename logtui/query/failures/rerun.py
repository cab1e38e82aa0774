"""The shell command that reruns one test. Every word from the log is quoted."""

import re
import shlex
from collections.abc import Callable
from itertools import takewhile

from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.patterns import lazy

_ASSIGNMENT = lazy(r"[A-Za-z_][A-Za-z0-9_]*+=")
_UNIMPORTED = "unittest.loader._FailedTest."
_GRADLE_SET_UP = ("classMethod", "initializationError", "executionError")


def rerun_command(tree: Tree, test: int) -> str | None:
    """The log's own command where it prints one, else one built for the test's runner."""
    holders = (test, *tree.children(test).tolist())
    own = next((tree.reruns[group] for group in holders if group in tree.reruns), None)
    words = _split(own) if own else _built(tree, test)
    if not words:
        return None
    backend = tree.inherited(tree.backends, test)
    if backend and not any(word.startswith("BACKEND=") for word in words):
        words.insert(0, f"BACKEND={'nccl' if backend == 'rccl' else backend}")
    return " ".join(_quoted([plain(word) for word in words]))


def _built(tree: Tree, test: int) -> list[str]:
    build = _BUILDERS.get(tree.inherited(tree.runners, test) or "")
    file = tree.enclosing(test, Kind.FILE)
    name = tree.name(test)
    if build is None or name.startswith("-"):  # it would be read as an option
        return []
    return build(name, "" if file is None else tree.name(file).lstrip("-"))


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _quoted(words: list[str]) -> list[str]:
    """Leading NAME=value words stay assignments."""
    settings = [word.partition("=") for word in takewhile(_ASSIGNMENT.match, words)]
    leading = [f"{name}={shlex.quote(value)}" for name, _, value in settings]
    return [*leading, *map(shlex.quote, words[len(leading) :])]


def _escaped(name: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", name)


def _exactly(name: str) -> str:
    return f"^{_escaped(name)}$"


def _path_pattern(file: str) -> str:
    """Jest and Playwright read a path as a pattern, so `app/[id]` would not match itself."""
    return _escaped(file.replace("\\", "/")).replace(r"\.", ".")


def _pytest(name: str, _: str) -> list[str]:
    """A test that is known only by its title has no id."""
    return ["python", "-m", "pytest", name] if "::" in name or name.endswith(".py") else []


def _unittest(name: str, file: str) -> list[str]:
    if not re.fullmatch(r"[\w.]++", name):  # only its docstring is known
        return []
    name = re.sub(r"\.(?:setUp|tearDown)(?:Class|Module)$", "", name)
    if name.startswith(_UNIMPORTED):
        return ["python", "-m", "unittest", name.removeprefix(_UNIMPORTED)]
    if file and name.count(".") < 2 and not name.startswith(file):  # it ran as __main__
        return ["python", file.removesuffix(".py") + ".py", name]
    return ["python", "-m", "unittest", name]


def _go(name: str, package: str) -> list[str]:
    """gotestsum leaves the module out of a package's path, and Ginkgo names no package."""
    where = package if re.match(r"[\w-]++\.\w", package) else "./..."
    return ["go", "test", where, "-run", "/".join(map(_exactly, name.split("/")))]


def _ginkgo(name: str, _: str) -> list[str]:
    """Labels are printed in brackets among a spec's words, and are no part of its text."""
    parts = [_escaped(part.strip()) for part in re.split(r"\[[^\[\]]*+\]", name) if part.strip()]
    return ["ginkgo", "-r", f"--focus={'.*'.join(parts)}"] if parts and name != "spec" else []


def _cargo(name: str, _: str) -> list[str]:
    """rustdoc splits a filter at its spaces, so `a.rs - item (line 1)` is found by its item."""
    if doctest := re.match(r"(\S++) - (?:([\w:]++).*)?\(line \d++\)", name):
        return ["cargo", "test", "--workspace", "--doc", "--", doctest[2] or doctest[1]]
    return ["cargo", "test", "--workspace", "--", "--exact", name]


def _nextest(name: str, _: str) -> list[str]:
    return ["cargo", "nextest", "run", "--workspace", "--", "--exact", name.split()[-1]]


def _maven(name: str, _: str) -> list[str]:
    """Without the last option, the first module that lacks the test ends the build."""
    test = re.split(r"[(\[{]", name)[0]
    if not re.fullmatch(r"[\w.$]++", test):
        return []
    # A nested class's test may be printed under the outer class. A failed set-up names no method.
    wanted = re.sub(r"\.(?=[a-z_]\w*+$)", "*#", test)
    return ["mvn", "test", f"-Dtest={wanted}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _jest(name: str, file: str) -> list[str]:
    title = _exactly(name.replace(" › ", " "))
    return ["npx", "jest", *filter(None, [_path_pattern(file)]), "-t", title]


def _vitest(name: str, file: str) -> list[str]:
    """The pattern holds whether a suite's and a test's names are joined by a space or by ` > `."""
    project, _, title = name.partition(f"{file} > ")
    options = [f"--project={project.strip()[1:-1]}"] if project else []
    pattern = _escaped(title).replace(" > ", " (> )?")
    return ["npx", "vitest", "run", file, *options, "-t", f"{pattern}$"] if file else []


def _playwright(name: str, file: str) -> list[str]:
    parts = re.fullmatch(r"(?:\[([^\]]++)\] › )?[^:]++(:\d++):\d++ › (.+)", name)
    if not (file and parts):
        return []
    project, line, title = parts.groups()
    if re.search(r"\.(?:spec|test)\.", file):
        wanted = _path_pattern(file) + line
    else:  # it may be a helper that declares tests, and those are not found by their place
        wanted = "--grep=" + ".*".join(map(_escaped, filter(None, re.split(r" › | @\S++", title))))
    return ["npx", "playwright", "test", wanted, *([f"--project={project}"] if project else [])]


def _dotnet(name: str, _: str) -> list[str]:
    """MSTest prints only the method's name, so the filter is for a part of the whole one."""
    method = re.split(r"[(<]", name)[0].strip()
    is_a_name = re.fullmatch(r"[\w.+]++", method)  # and not a display name
    return ["dotnet", "test", "--filter", f"FullyQualifiedName~{method}"] if is_a_name else []


def _gradle(name: str, task: str) -> list[str]:
    owner, _, method = name.partition(" > ")
    method = re.split(r"[(\[]", method)[0]
    # A nested class, a display name or a failed set-up does not tell a method, so its class is run.
    named = method.isidentifier() and method not in _GRADLE_SET_UP
    wanted = f"{owner}.{method}" if named else f"{owner}*"
    return ["./gradlew", task or "test", "--tests", wanted] if " " not in owner else []


def _phpunit(name: str, _: str) -> list[str]:
    """With `--testdox` a test has only a title. Filters know a data set by its older spelling."""
    name = re.sub(r"^([\w\\:]++)#", r"\1 with data set #", name)
    name = re.sub(r"^([\w\\:]++)@(.*)", r'\1 with data set "\2"', name)
    pattern = _exactly(name).replace("/", r"\/")
    return ["vendor/bin/phpunit", "--filter", f"/{pattern}/"] if "::" in name else []


_BUILDERS: dict[str, Callable[[str, str], list[str]]] = {
    "pytest": _pytest,
    "unittest": _unittest,
    "go": _go,
    "cargo": _cargo,
    "nextest": _nextest,
    "gtest": lambda name, _: ["./TEST_BINARY", f"--gtest_filter={name}"],
    "ctest": lambda name, _: ["ctest", "--output-on-failure", "-R", _exactly(name)],
    "jest": _jest,
    "maven": _maven,
    "vitest": _vitest,
    "playwright": _playwright,
    "dotnet": _dotnet,
    "gradle": _gradle,
    "phpunit": _phpunit,
    "ginkgo": _ginkgo,
}
