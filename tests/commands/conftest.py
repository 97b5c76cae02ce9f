import sys

import pytest
from matplotlib.figure import Figure

from deferlab import cli


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("renders"):
        # The figures are still built. Rendering them is most of a report's time.
        monkeypatch.setattr(Figure, "draw_without_rendering", lambda figure: None)
        monkeypatch.setattr(
            Figure, "savefig", lambda figure, *arguments, **options: None
        )

    def run(command):
        """The exit status or error message, and what was printed."""
        monkeypatch.setattr(sys, "argv", ["deferlab", *command.split()])
        with pytest.raises(SystemExit) as raised:
            cli.main()
        return raised.value.code or 0, "".join(capsys.readouterr())

    return run
