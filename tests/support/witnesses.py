"""Witnesses on loopback, for tests."""

from pathlib import Path

from ledger.log.note import VerifierKey
from ledger.log.witness import Witness
from ledger.log.witness_server import WitnessServer
from tests.support.server_thread import running


def serving(folder, *vkeys):
    """Gives a server with `.url` and `.witness.key`."""
    server = WitnessServer("127.0.0.1", 0, lambda line: None)
    server.witness = Witness(Path(folder), [VerifierKey.parse(str(vkey)) for vkey in vkeys])
    return running(server)
