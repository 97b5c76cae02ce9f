import fcntl
import gc
import os
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest
from hypothesis import settings

from deferlab.config import resolve
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.rehearsal import rehearse

os.environ.setdefault("MPLBACKEND", "Agg")
# As the command line does.
gc.set_threshold(200_000)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow tests go first, led by SLURM's, which mostly wait while others run."""
    for item in items:
        if item.path.parent.name == "workflow":
            item.add_marker("slow")
    items.sort(
        key=lambda item: (
            "slurm" not in item.path.name,
            not item.get_closest_marker("slow"),
        )
    )


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder that all of pytest's workers see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def _compiled(shared):
    """On a new machine, every worker's first run would otherwise compile the
    kernels.
    """
    training = resolve({"preset": "smoke"}).training()
    with (shared / "kernels.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for model in training["spaces"]:
            rehearse(Recipe.of(training, model))


@pytest.fixture
def website(tmp_path_factory):
    """A server on loopback, which offers the files in its `folder` under its `url`."""
    folder = tmp_path_factory.mktemp("website")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(
            folder=folder, url=f"http://127.0.0.1:{server.server_port}"
        )
        server.shutdown()
