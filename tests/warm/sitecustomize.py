"""With this folder on PYTHONPATH, a new Python has `server.py` run its program, and waits."""

import json
import os
import socket
import sys


def hand_over(address):
    descriptors = list(filter(is_inherited, range(256)))
    arguments = [word for word in sys.orig_argv[1:] if word != "-B"]
    request = json.dumps([os.getpid(), arguments, dict(os.environ), descriptors])
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(address)
    socket.send_fds(server, [request.encode()], descriptors)
    # A copy that stayed open here would keep a pipe's reader waiting.
    for descriptor in descriptors:
        os.close(descriptor)
    try:
        os._exit(int(server.recv(8)))
    finally:
        # The server has died.
        os._exit(1)


def is_inherited(descriptor):
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False


# pytest imports this file too, under another name.
if __name__ == "sitecustomize":
    hand_over(os.environ["WARM_PYTHON"])
