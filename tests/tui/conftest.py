import pytest

from logtui.tui.system import export


@pytest.fixture(autouse=True)
def leave_the_real_clipboard_alone(monkeypatch):
    monkeypatch.setattr(export, "real_clipboard", export.to_system_clipboard, raising=False)
    monkeypatch.setattr(export, "to_system_clipboard", lambda text: None)
