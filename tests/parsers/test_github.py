from tests.support import causes, fold, outline


def test_a_steps_output_follows_its_script():
    log = fold("""
        Current runner version: '2.325.0'
        ##[group]Run make test
        make test
        ##[endgroup]
        make: *** No rule to make target 'test'.  Stop.
        ##[error]Process completed with exit code 2.
        Cleaning up orphan processes
    """)
    assert outline(log, lines=True) == [
        "step Set up job [passed] 1",
        "step Run make test [failed] 5-6",
        "  section script 2-4",
        "step Complete job [passed] 7",
    ]
    assert log.outcome.verdict == "failed"
    assert causes(log)[-1] == (6, "Process completed with exit code 2.")
