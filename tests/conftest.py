import fcntl
import gc
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
from hypothesis import settings

WARM = Path(__file__).with_name("warm")

os.environ.setdefault("MPLBACKEND", "Agg")
# As the command line does.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    if sys.platform == "linux" and not hasattr(config, "workerinput"):
        stack = ExitStack()
        config.add_cleanup(stack.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(start_warm_server(folder))


def start_warm_server(folder):
    """One for all workers. It ends when its input is closed."""
    os.environ["WARM_PYTHON"] = f"{folder}/socket"
    variables = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # Networks of one shape then compile once.
        "JAX_COMPILATION_CACHE_DIR": f"{folder}/jax",
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(os.environ["WARM_PYTHON"])
        listener.listen()
        return subprocess.Popen(
            [sys.executable, WARM / "server.py", str(listener.fileno())],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )


def pytest_collection_modifyitems(items):
    """The slow tests go first, led by SLURM's, which mostly wait while others run."""
    for item in items:
        if item.path.parent.name == "workflow":
            item.add_marker("slow")
    items.sort(
        key=lambda item: ("slurm" not in item.path.name, not item.get_closest_marker("slow"))
    )


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder that all of pytest's workers see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def warm(shared):
    """The variables under which a Python program runs as a fork of `warm/server.py`."""
    from deferlab.config import resolve
    from deferlab.ensemble.recipe import Recipe
    from deferlab.ensemble.rehearsal import rehearse

    # On a new machine, every worker's first run would otherwise compile the kernels.
    training = resolve({"preset": "smoke"}).training()
    with (shared / "kernels.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for model in training["spaces"]:
            rehearse(asdict(Recipe.of(training, model)))
    return {"PYTHONPATH": str(WARM)} if sys.platform == "linux" else {}


@pytest.fixture(scope="session")
def blank():
    """A variable for forks whose figures another test renders, which is most of a report's time."""
    return {"BLANK_FIGURES": "1"}


@pytest.fixture
def website(tmp_path_factory):
    """A server on loopback, which offers the files in its `folder` under its `url`."""
    folder = tmp_path_factory.mktemp("website")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
