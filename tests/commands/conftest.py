import sys

import pytest

from deferlab import cli


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        """The exit status or error message, and what was printed."""
        monkeypatch.setattr(sys, "argv", ["deferlab", *command.split()])
        with pytest.raises(SystemExit) as raised:
            cli.main()
        return raised.value.code or 0, "".join(capsys.readouterr())

    return run
