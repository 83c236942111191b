"""Runs a `socketserver` server for the length of a block."""

import threading
from contextlib import contextmanager


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever, args=(0.005,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        thread.join()
        server.server_close()
