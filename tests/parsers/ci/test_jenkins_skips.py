"""The logs are written in the format."""

from tests.support import causes, fold, outline

END = "[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n"


def stage(name, text):
    return f"[Pipeline] stage\n[Pipeline] {{ ({name})\n{text}[Pipeline] }}\n[Pipeline] // stage\n"


def skipped(name):
    return stage(name, f'Stage "{name}" skipped due to earlier failure(s)\n')


def test_the_stage_before_the_first_skipped_one_failed():
    log = fold(
        stage("Build", "error: harmless\n")
        + stage("Upload", "the bucket is shut\n")
        + stage("Checks", skipped("Lint") + skipped("Unit"))
        + stage("Tell the team", "error: no channel\n")
        + END
    )
    assert "step Upload [failed]" in outline(log)
    assert causes(log)[0][1] == "the bucket is shut"


def test_a_skipped_inner_stage_follows_a_failure_in_the_outer_one():
    inner = stage("Lint", "error: too long\n") + skipped("Unit")
    log = fold(stage("Build", "made\n") + stage("Checks", inner) + END)
    assert causes(log)[0][1] == "error: too long"


def test_a_lost_script_is_the_cause():
    lost = "wrapper script does not seem to be touching the log file in /w@tmp/durable-0a"
    assert causes(fold(stage("Build", f"error: old\n{lost}\n(JENKINS-1)\n") + END))[0] == (4, lost)


def test_a_job_that_was_not_built_has_not_passed():
    assert fold("Started by timer\nFinished: NOT_BUILT\n").outcome.verdict == "unknown"
