"""A real PostgreSQL server of our own, on a free loopback port."""

import gzip
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

PASSWORD = "a-password-for-tests"


def programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).parent if found[-1] else None


class Server:
    def __init__(self, primary=None):
        """With `primary`, it is a standby of that server."""
        roomy = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 1 << 30
        self.folder = Path(
            tempfile.mkdtemp(prefix="claimledger-postgres-", dir="/dev/shm" if roomy else None)
        )
        self._databases = count()
        # PostgreSQL will not run as root.
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._user = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}
        (self.folder / "password").write_text(PASSWORD)
        if account:
            os.chown(self.folder, account.pw_uid, account.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        if primary:
            source = f"host=127.0.0.1 port={primary.port} user=admin password={PASSWORD}"
            self._run("pg_basebackup", "-d", source, "--write-recovery-conf", "--checkpoint=fast", "-N")
        else:
            self._run("initdb", "-U", "admin", "-A", "scram-sha-256", "--pwfile", "password", "-N",
                      "-E", "UTF8", "--locale", "C")  # fmt: skip
        self.start()

    def start(self):
        # Only the server is ever stopped, never the machine, so syncing would cost time and show nothing.
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would: with no checkpoint, and no goodbye to its clients."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        """An ordinary user with an empty schema of its own, which costs far less than a whole database."""
        user = f"user_{next(self._databases)}"
        self.admin(f"CREATE USER {user} PASSWORD '{PASSWORD}'; CREATE SCHEMA AUTHORIZATION {user}")
        return self.address(user)

    def admin(self, statement):
        with psycopg.connect(self.address("admin"), password=PASSWORD, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def address(self, user, database="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, timeout=120, **self._user)


def restore_dump(release, postgres):
    """Puts a golden ledger's dump in that database, and its folder in ./ledger."""
    dump = gzip.decompress((release / "postgres.sql.gz").read_bytes())
    psql = [programs() / "psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", postgres]
    subprocess.run(psql, input=dump, check=True, capture_output=True)
    shutil.copytree(release / "ledger", "ledger", ignore=shutil.ignore_patterns("ledger.db"))
    with Path("ledger/ledger.toml").open("a") as settings:
        settings.write(f'database = "{postgres}"\n')
