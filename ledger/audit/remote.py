"""An export at an address, through fsspec: read over HTTP or from S3, and written to S3.

Reading lists no folder, since a web server need not. Credentials and endpoints are those that fsspec and the
AWS libraries find for themselves.

So the narrower tiles that earlier exports left are not compared. A server that fails is a StorageError, and a
file that it lacks is damage. One that refuses all of `bodies/` has an export without bodies.
"""

import os
import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import md5
from typing import IO, Any, BinaryIO
from urllib.parse import urlsplit

from ledger.audit.export_files import too_long
from ledger.errors import DamageError, InputError, MissingExtraError, StorageError
from ledger.log.tiles import BODIES, CHECKPOINT, TILES

try:
    import aiohttp
    import fsspec
    from botocore.exceptions import BotoCoreError
except ImportError:
    raise MissingExtraError("remote") from None

_SILENCE_SECONDS = 60


class _Forbidden(StorageError):
    pass


def _opened(url: str) -> tuple[Any, str]:
    scheme, _, rest = url.partition("://")
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc or set(rest) & set("?#"):
            raise ValueError
    except ValueError:
        raise InputError(
            "An export's address has a host or a bucket, a path, and no password or query."
        ) from None
    options: dict[str, object] = {"use_listings_cache": False}
    if scheme.lower() != "s3":
        timeout = aiohttp.ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
        options["client_kwargs"] = {"timeout": timeout, "trust_env": True}
    system, root = fsspec.url_to_fs(f"{scheme.lower()}://{rest}", **options)
    return system, root.rstrip("/")


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """A failure of the network or the server says nothing of the log."""
    try:
        yield
    except FileNotFoundError:
        raise
    except (OSError, ValueError, aiohttp.ClientError, BotoCoreError, fsspec.FSTimeoutError) as error:
        forbidden = isinstance(error, PermissionError) or getattr(error, "status", None) in (401, 403)
        cause = f"status {error.status}" if isinstance(error, aiohttp.ClientResponseError) else error
        raise (_Forbidden if forbidden else StorageError)(
            f"{url} could not be reached: {str(cause)[:200].rstrip('.') or 'it fell silent'}."
        ) from None


class RemoteFiles:
    def __init__(self, url: str, cache: str | None) -> None:
        self._url, self._cache = url.rstrip("/"), cache
        self._system, self._root = _opened(url)

    def __reduce__(self) -> tuple[object, ...]:
        return RemoteFiles, (self._url, self._cache)

    def exists(self, path: str) -> bool:
        try:
            self.open(path, 0, limit=0).close()
        except _Forbidden:
            # A bucket that may not be listed answers so for whatever it lacks.
            if path == CHECKPOINT:
                raise
            return False
        except DamageError as error:
            return error.args == too_long(path).args
        return True

    def names(self, folder: str) -> None:
        return None

    def open(self, path: str, buffering: int, limit: int | None = None) -> BinaryIO:
        kept = self._cache and path.startswith((TILES, BODIES)) and f"{self._cache}/{path.replace('/', '_')}"
        if kept and os.path.exists(kept):
            if limit is not None and os.path.getsize(kept) > limit:
                raise too_long(path)
            return open(kept, "rb", buffering)

        def within_limit(size: int | None, value: int, **_: object) -> None:
            if limit is not None and value > limit:
                raise too_long(path)

        with tempfile.TemporaryDirectory(prefix="claimledger-", dir=self._cache) as scratch:
            watch, copy = fsspec.Callback(hooks={"limit": within_limit}), f"{scratch}/file"
            try:
                with _reaching(f"{self._url}/{path}"):
                    self._system.get_file(f"{self._root}/{path}", copy, callback=watch)
                file = open(copy, "rb", buffering)  # noqa: SIM115
            except FileNotFoundError:
                raise DamageError(f"{path} is missing.") from None
            if kept:
                os.replace(copy, kept)
            return file

    def await_writer(self) -> None:
        pass


class Bucket:
    """A prefix in S3 as the place of an export. Each object appears whole or not at all."""

    scratch = None

    def __init__(self, url: str) -> None:
        if not url.lower().startswith("s3://"):
            raise InputError("An export is written to a folder or to s3://. Serve either over HTTP yourself.")
        self.name, self.files = url, RemoteFiles(url, None)
        self.written = self.removed = 0
        self._system, self._root = _opened(url)
        with self._reaching():
            found = self._system.find(self._root, detail=True)
        # Each object's ETag. That of one which was put whole and is not under a managed key is its MD5.
        self._held = {
            name.removeprefix(f"{self._root}/"): each.get("ETag", "").strip('"')
            for name, each in found.items()
            if not name.endswith("/")
        }
        self._at_first = sorted(self._held)

    def names(self) -> set[str]:
        return {name.partition("/")[0] for name in self._held}

    def put(self, name: str, content: IO[bytes]) -> None:
        content.seek(0)
        data = content.read()
        if self._held.get(name) == (digest := md5(data, usedforsecurity=False).hexdigest()):
            return
        with self._reaching():
            self._system.pipe_file(f"{self._root}/{name}", data)
        self._held[name] = digest
        self.written += 1

    def keep_only(self, folder: str, names: set[str]) -> None:
        # "0" is the character after "/".
        start, stop = (bisect_left(self._at_first, folder + end) for end in "/0")
        for name in (name for name in self._at_first[start:stop] if name in self._held and name not in names):
            with self._reaching():
                self._system.rm_file(f"{self._root}/{name}")
            del self._held[name]
            self.removed += 1

    def sync(self) -> None:
        pass

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            with _reaching(self.name):
                yield
        except FileNotFoundError:
            raise InputError(f"{self.name}: there is no such bucket. Make it first.") from None
