"""The same log as PostgreSQL stores it."""

import gzip
import os
import re
import subprocess

from ledger import Ledger
from tests.support.postgres import PASSWORD, Server, programs


def write_dump(folder, key):
    """The dump names no schema, so it restores into any."""
    os.environ["PGPASSWORD"] = PASSWORD
    server = Server()
    try:
        address = server.new_database()
        Ledger.load(folder / "export", "on-postgres", key=key, database=address).close()
        dump = subprocess.check_output([programs() / "pg_dump", "--no-owner", "--schema", "user_0", address])
    finally:
        server.remove()
    about_the_session = rb"(?m)^(--|SET |CREATE SCHEMA |SELECT pg_catalog.set_config|\\(un)?restrict ).*\n"
    plain = re.sub(about_the_session, b"", dump).replace(b"user_0.", b"")
    (folder / "postgres.sql.gz").write_bytes(gzip.compress(plain, mtime=0))
