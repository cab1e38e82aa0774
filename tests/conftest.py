import pytest

from logtui import cli


@pytest.fixture(autouse=True)
def no_user_configuration(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "no-config"))


@pytest.fixture
def logtui(tmp_path, capfd, monkeypatch):
    """Run the command in this process. An argument that is bytes becomes a file that holds them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "_exit_on_signals", lambda: None)

    def run(*arguments, status=0):
        words = []
        for argument in arguments:
            if isinstance(argument, bytes):
                name = "old.log" if "job.log" in words else "job.log"
                (tmp_path / name).write_bytes(argument)
                argument = name
            words.append(str(argument))
        assert cli.main(words) == status
        out, err = capfd.readouterr()
        assert "parser failed" not in out + err
        return err if status == 2 else out

    return run
