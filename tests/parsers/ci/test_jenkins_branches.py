from tests.logs import pytest_run
from tests.support import causes, counts, fold, outline
from tests.wrapping import interleaved

END = b"""[Pipeline] }
Failed in branch os1
[Pipeline] // parallel
[Pipeline] }
[Pipeline] // stage
[Pipeline] End of Pipeline
ERROR: script returned exit code 1
Finished: FAILURE
"""


def begin(label=""):
    branches = "".join(f"[Pipeline] {label.format(n)}{{ (Branch: os{n})\n" for n in range(2))
    return f"[Pipeline] stage\n[Pipeline] {{ (Test)\n[Pipeline] parallel\n{branches}".encode()


def test_named_branches_are_streams():
    runs = pytest_run({"test_a": "PASSED"}), pytest_run({"test_a": "FAILED"})
    log = fold(begin("[os{}] ") + interleaved("[os{}] ", *runs) + END)
    assert [row for row in outline(log) if not row.startswith(" " * 6)] == [
        "step Test [failed]",
        *("  section os0", "    section pytest [passed]"),
        *("  section os1 [failed]", "    section pytest [failed]"),
    ]
    assert counts(log) == {"passed": 1, "failed": 1}


def test_without_names_a_failed_branch_has_the_last_lines_before_its_end():
    output = b"error: a slow mirror\n[Pipeline] sh\n+ make\nsh: cc: not found\n"
    log = fold(begin() + output + END)
    assert outline(log, lines=True)[1:] == ["  section os0 4", "  section os1 [failed] 5,8-9,11"]
    assert causes(log)[0] == (9, "sh: cc: not found")


def test_branches_outside_any_stage_pass_with_their_build():
    log = fold("""
        [Pipeline] parallel
        [Pipeline] { (Branch: linux)
        [Pipeline] }
        [Pipeline] // parallel
        [Pipeline] End of Pipeline
        Finished: SUCCESS
        """)
    assert outline(log) == ["section linux [passed]"]
