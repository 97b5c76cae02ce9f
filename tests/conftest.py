import gc
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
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


def pytest_collection_modifyitems(items):
    """The slow tests go first, led by SLURM's, which mostly wait while others run."""
    for item in items:
        if item.path.parent.name == "workflow":
            item.add_marker("slow")
    items.sort(
        key=lambda item: ("slurm" not in item.path.name, not item.get_closest_marker("slow"))
    )


@pytest.fixture(scope="session")
def start_warm(tmp_path_factory):
    """Starts `warm/server.py`, and returns the variables under which Python runs as its fork."""
    # Networks of one shape then compile once.
    jax = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path_factory.mktemp("jax")),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }

    def start_warm(*prefix):
        if sys.platform != "linux":
            return {}
        address = f"{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(address)
            listener.listen()
            server = subprocess.Popen(
                [*prefix, sys.executable, WARM / "server.py", str(listener.fileno())],
                env=os.environ | jax | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        stack.enter_context(server)
        return {"PYTHONPATH": str(WARM), "WARM_PYTHON": address}

    with ExitStack() as stack:
        yield start_warm


@pytest.fixture(scope="session")
def warm(start_warm):
    return start_warm()


@pytest.fixture
def website(tmp_path_factory):
    """A server on loopback, which offers the files in its `folder` under its `url`."""
    folder = tmp_path_factory.mktemp("website")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
