from logtui.parsers.text.progress import read_progress


def test_a_version_is_no_value():
    assert read_progress("step 3 lipgloss 1.1.0 loss 2.5.").values == {"loss": 2.5}
