"""The shell command that reruns one test. Every word from the log is quoted."""

import re
import shlex
from collections.abc import Callable

from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.text.envelope import plain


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
    quoted = []
    leading = True
    for word in words:
        assignment = re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]*=)(.*)", word) if leading else None
        leading = assignment is not None
        quoted.append(
            assignment[1] + shlex.quote(assignment[2]) if assignment else shlex.quote(word)
        )
    return quoted


def _escaped(name: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", name)


def _exactly(name: str) -> str:
    return f"^{_escaped(name)}$"


def _unittest(name: str, file: str) -> list[str]:
    name = re.sub(r"\.(?:setUp|tearDown)(?:Class|Module)$", "", name)
    if file and name.count(".") < 2 and not name.startswith(file):  # it ran as __main__
        return ["python", file.removesuffix(".py") + ".py", name]
    return ["python", "-m", "unittest", name]


def _go(name: str, package: str) -> list[str]:
    return ["go", "test", package or "./...", "-run", "/".join(map(_exactly, name.split("/")))]


def _maven(name: str, _: str) -> list[str]:
    return ["mvn", "test", "-Dtest=" + "#".join(re.split(r"[(\[{]", name)[0].rsplit(".", 1))]


def _jest(name: str, file: str) -> list[str]:
    return ["npx", "jest", *filter(None, [file]), "-t", _exactly(name.replace(" › ", " "))]


def _vitest(name: str, file: str) -> list[str]:
    """The pattern holds whether a suite's and a test's names are joined by a space or by ` > `."""
    title = _escaped(name.removeprefix(f"{file} > ")).replace(" > ", " (> )?")
    return ["npx", "vitest", "run", *filter(None, [file]), "-t", f"{title}$"]


def _playwright(name: str, file: str) -> list[str]:
    """A test is found by the line on which it is declared."""
    project = re.match(r"\[([^\]]++)\] › ", name)
    line = re.match(r":\d++", name.partition(file or " ")[2])
    if not (file and line):
        return []
    options = [f"--project={project[1]}"] if project else []
    return ["npx", "playwright", "test", file + line[0], *options]


def _dotnet(name: str, _: str) -> list[str]:
    """MSTest prints only the method's name, so the filter is for a part of the whole one."""
    return ["dotnet", "test", "--filter", "FullyQualifiedName~" + name.partition("(")[0].strip()]


def _gradle(name: str, task: str) -> list[str]:
    owner, _, method = name.partition(" > ")
    method = re.split(r"[(\[]", method)[0]
    # A nested class or a display name does not tell the method's name, so its class is run.
    wanted = f"{owner}.{method}" if method.isidentifier() else f"{owner}*"
    return ["./gradlew", task or "test", "--tests", wanted] if " " not in owner else []


def _phpunit(name: str, _: str) -> list[str]:
    """With `--testdox` a test has only a title."""
    pattern = _exactly(name).replace("/", r"\/")
    return ["vendor/bin/phpunit", "--filter", f"/{pattern}/"] if "::" in name else []


_BUILDERS: dict[str, Callable[[str, str], list[str]]] = {
    "pytest": lambda name, _: ["python", "-m", "pytest", name],
    "unittest": _unittest,
    "go": _go,
    "cargo": lambda name, _: ["cargo", "test", "--", "--exact", name],
    "nextest": lambda name, _: ["cargo", "nextest", "run", "--", "--exact", name.split()[-1]],
    "gtest": lambda name, _: ["./TEST_BINARY", f"--gtest_filter={name}"],
    "ctest": lambda name, _: ["ctest", "--output-on-failure", "-R", _exactly(name)],
    "jest": _jest,
    "maven": _maven,
    "vitest": _vitest,
    "playwright": _playwright,
    "dotnet": _dotnet,
    "gradle": _gradle,
    "phpunit": _phpunit,
    "ginkgo": lambda name, _: ["ginkgo", "-r", f"--focus={_escaped(name)}"],
}
