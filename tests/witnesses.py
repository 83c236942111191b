"""Witnesses on loopback, for tests."""

import threading
from contextlib import contextmanager

from ledger.log.note import VerifierKey
from ledger.log.witness import Witness
from ledger.log.witness_server import WitnessServer


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


def serving(folder, *vkeys):
    """Gives a server with `.url` and `.witness.key`."""
    server = WitnessServer("127.0.0.1", 0, lambda line: None)
    server.witness = Witness(folder, [VerifierKey.parse(str(vkey)) for vkey in vkeys])
    return running(server)
