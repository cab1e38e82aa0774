from tests.logs import pytest_run
from tests.support import as_bytes, causes, counts, fold, outline
from tests.wrapping import interleaved

BUILD = """
    #0 building with "default" instance using docker driver

    #1 [internal] load build definition from Dockerfile
    #1 DONE 0.1s

    #7 [test 2/3] RUN pip install .
    #8 [docs 2/2] RUN make html
    #8 0.512 conf.py:3:1: error: an optional theme is missing
    #7 3.207 ERROR: No matching distribution found for shop
    #8 DONE 4.1s
"""
FAILURE = """
    #7 ERROR: process "/bin/sh -c pip install ." did not complete successfully: exit code: 1
    ------
     > [test 2/3] RUN pip install .:
    3.207 ERROR: No matching distribution found for shop
    ------
"""


def test_steps_that_print_in_turns_each_gather_their_lines():
    log = fold(as_bytes(BUILD) + as_bytes(FAILURE))
    assert outline(log, lines=True)[1:] == [
        "step #1 [internal] load build definition from Dockerfile [passed] 3-5",
        "step #7 [test 2/3] RUN pip install . [failed] 6,9,11",
        "step #8 [docs 2/2] RUN make html [passed] 7-8,10",
    ]
    assert causes(log)[0][0] == 9


def test_only_a_build_that_was_exported_has_passed():
    done = as_bytes(BUILD) + b"#7 DONE 5.0s\n"
    running = BUILD.replace("ERROR: No matching distribution found for", "Collecting")
    assert fold(running).outcome.verdict == fold(done).outcome.verdict == "incomplete"
    assert fold(BUILD).outcome.verdict == "failed"  # pip has given up, as it would have bare
    assert fold(done + b"#9 exporting to image\n#9 DONE 0.2s\n").outcome.verdict == "passed"


def test_within_a_ci_step_they_are_sections():
    log = fold(b"##[group]Run docker build .\n##[endgroup]\n" + as_bytes(BUILD))
    assert "  section #8 [docs 2/2] RUN make html [passed]" in outline(log)


def test_a_cache_that_cannot_be_imported_is_no_failure():
    cache = b"#5 importing cache manifest from shop:cache\n#5 ERROR: shop:cache: not found\n"
    ending = b"#7 DONE 5.0s\n#9 exporting to image\n#9 DONE 0.2s\n"
    assert fold(as_bytes(BUILD) + cache + ending).outcome.verdict == "passed"


def test_tests_lie_in_their_step_and_are_not_counted_again_where_they_are_quoted():
    run = interleaved("#1{} 3.207 ", pytest_run({"test_a": "PASSED", "test_b": "FAILED"}))
    quoted = b"------\n > [2/2] RUN pytest:\n" + run + b"------\n"
    log = fold(b"#10 [2/2] RUN pytest\n" + run + b"#10 ERROR: exit code: 1\n" + quoted)
    assert outline(log)[:2] == ["step #10 [2/2] RUN pytest [failed]", "  section pytest [failed]"]
    assert counts(log) == {"passed": 1, "failed": 1}


def test_output_numbered_0_belongs_to_the_step_that_has_just_begun():
    step = b"#4 [2/2] RUN make\n#0 0.101 cc shop.c\n#4 DONE 1.0s\n"
    log = fold(step + b"#5 exporting to image\n#5 DONE 0.2s\n")
    assert (log.outcome.verdict, len(outline(log))) == ("passed", 2)
