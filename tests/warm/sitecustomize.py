"""With this folder on PYTHONPATH, a new Python has `server.py` run its program, and waits."""

import json
import os
import socket
import sys


def hand_over(address):
    descriptors = list(filter(is_inherited, range(256)))
    arguments = [word for word in sys.orig_argv[1:] if word != "-B"]
    request = json.dumps([arguments, os.getcwd(), dict(os.environ), descriptors])  # noqa: PTH109
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(address)
    socket.send_fds(server, [request.encode()], descriptors)
    # A copy that stayed open here would keep a pipe's reader waiting.
    for descriptor in descriptors:
        os.close(descriptor)
    os._exit(int(server.recv(8) or 1))


def is_inherited(descriptor):
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False


if address := os.environ.get("WARM_PYTHON"):
    hand_over(address)
