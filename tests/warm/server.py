"""Runs each Python program of a test as a fork of this process, which has loaded the libraries.

The tests start hundreds of programs, and each would spend seconds on the same imports. A fork takes
its caller's arguments, folder, variables, open files and network, and imports deferlab afresh. But
signals do not reach it, and its libraries have read their variables, so tests of those start cold.
"""

import atexit
import ctypes
import fcntl
import gc
import io
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path

LIBRARIES = """
    SurvSet.data huggingface_hub jax nbformat openpyxl optax pooch pyarrow.dataset
    pyarrow.parquet pydantic pylatexenc.latexencode seaborn sklearn.calibration sklearn.compose
    sklearn.ensemble sklearn.impute skops.io smart_open snakemake.cli snakemake.report.html_reporter
    typer xgboost
"""


def warm_up():
    import matplotlib as mpl
    import numba
    from matplotlib.figure import Figure

    for name in LIBRARIES.split():
        # The neural extra may be absent.
        with suppress(ModuleNotFoundError):
            import_module(name)
    # These two load much of themselves on first use.
    numba.njit(lambda: 0)()
    with mpl.rc_context({"pdf.fonttype": 42}):
        figure = Figure()
        figure.subplots().set_title(r"$\tau$")
        figure.savefig(io.BytesIO(), format="pdf")
    assert "deferlab" not in sys.modules
    gc.collect()
    gc.freeze()


def serve(listener):
    """Returns only in a fork, with its caller's request and open files."""
    while True:
        caller = listener.accept()[0]
        request, received, *_ = socket.recv_fds(caller, 2**20, 256)
        if not (pid := os.fork()):
            listener.close()
            caller.close()
            return json.loads(request), received
        for descriptor in received:
            os.close(descriptor)
        threading.Thread(target=report_status, args=(pid, caller)).start()


def report_status(pid, caller):
    with caller:
        caller.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def end_with_pytest():
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def take_files(received, numbers):
    # First out of the way, since a file may have arrived under another's number.
    copies = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, 256) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    for copy, number in zip(copies, numbers, strict=True):
        os.dup2(copy, number)
        os.close(copy)


def take_place(caller, variables):
    os.chdir(f"/proc/{caller}/cwd")
    if not (network := Path(f"/proc/{caller}/ns/net")).samefile("/proc/self/ns/net"):
        with network.open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:1] = variables["PYTHONPATH"].split(os.pathsep)
    invalidate_caches()
    # Or an unseeded draw would be the same in every fork, and pass for a seeded one.
    import_module("numpy.random").seed()


def leave_figures_blank():
    """They are still built and laid out. deferlab renders into memory, and users save to a path."""
    from matplotlib.figure import Figure

    savefig = Figure.savefig

    def to_a_path_only(figure, target, **options):
        if not isinstance(target, io.BytesIO):
            savefig(figure, target, **options)

    Figure.savefig = to_a_path_only


def run(arguments):
    match arguments:
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            sys.path.insert(0, "")
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            sys.path.insert(0, str(Path.cwd()))
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv = arguments
            sys.path.insert(0, str(Path(script).resolve().parent))
            runpy.run_path(script, run_name="__main__")


def leave():
    """Python would go on to free every library's objects, which takes longer than most programs."""
    if not sys.stdout.closed:
        sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    status = 1
    # Before any library is imported, since the first to be registered runs last.
    atexit.register(leave)
    threading.Thread(target=end_with_pytest, daemon=True).start()
    listener = socket.socket(fileno=int(sys.argv[1]))
    # Not before the first caller, since many runs of pytest have none.
    select.select([listener], [], [])
    warm_up()
    (caller, arguments, variables, numbers), received = serve(listener)
    take_files(received, numbers)
    take_place(caller, variables)
    if "BLANK_FIGURES" in variables:
        leave_figures_blank()
    try:
        run(arguments)
        status = 0
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
