"""What the verifier page holds of other projects, each pinned by the SHA-256 of its published archive."""

import subprocess
import sys
import tarfile
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.files import write_atomically

_WASM = "pyemscripten_2026_0_wasm32"


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    licence: str
    sha256: str
    # The files to take from an npm package. A wheel is taken whole.
    members: tuple[str, ...] = ()
    platform: str = _WASM

    def files(self, cache: Path) -> dict[str, bytes]:
        kept = cache / f"{self.name}-{self.version}"
        data = kept.read_bytes() if kept.exists() else self._downloaded()
        if sha256(data).hexdigest() != self.sha256:
            sys.exit(f"error: {kept.name} has the SHA-256 {sha256(data).hexdigest()}, not the pinned one.")
        if not kept.exists():
            write_atomically(kept, data)
        if not self.members:
            return {f"{self.name}.whl": data}
        with tarfile.open(fileobj=BytesIO(data)) as archive:
            found = {Path(name).name: archive.extractfile(f"package/{name}") for name in self.members}
            return {name: file.read() for name, file in found.items() if file}

    def _downloaded(self) -> bytes:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--python-version=3.14"]
        command = (
            ["npm", "pack", "--ignore-scripts", f"{self.name}@{self.version}"]
            if self.members
            else [*pip, f"--platform={self.platform}", f"{self.name}=={self.version}"]
        )
        with TemporaryDirectory() as folder:
            try:
                subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
            except FileNotFoundError:
                sys.exit("error: building the verifier needs npm, which comes with Node.js.")
            except subprocess.CalledProcessError as error:
                sys.exit(f"{error.stderr}error: {self.name} {self.version} could not be downloaded.")
            (file,) = Path(folder).iterdir()
            return file.read_bytes()


_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")

PARTS = (
    Part(
        "pyodide",
        "314.0.8",
        "MPL-2.0, with CPython under PSF-2.0",
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
        _RUNTIME,
    ),
    Part(
        "libsodium",
        "0.8.4",
        "ISC",
        "ff817a39d4664e2aef5b15fcbe729e9a4060d931929b03af624cc8a5588625eb",
        ("dist/modules-esm/libsodium.mjs", "LICENSE"),
    ),
    Part("pydantic", "2.14.4", "MIT", "653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc"),
    Part(
        "pydantic-core", "2.50.5", "MIT", "b2910ec0fa5aeb9bef70156f2b79f4783978fdcfaa7b2f1b5d1814458d2e79a1"
    ),
    Part(
        "annotated-types", "0.8.0", "MIT", "f072f4d804ea359e4eaf198b1af7a8b0943881a87f31bb764f8bf219bb9419e0"
    ),
    Part(
        "typing-extensions",
        "4.16.0",
        "PSF-2.0",
        "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8",
    ),
    Part(
        "typing-inspection",
        "0.4.5",
        "MIT",
        "bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39",
    ),
    Part(
        "jinja2", "3.1.6", "BSD-3-Clause", "85ece4451f492d0c13c5dd7c13a64681a86afae63a5f347908daf103ce6d2f67"
    ),
    # It has no pure wheel. Any other will do, since it falls back on Python without its C part.
    Part(
        "markupsafe",
        "3.0.4",
        "BSD-3-Clause",
        "a8e9f292fcda89b324f2f5c91d13f1424a153e40fc2756f38ee23b15835ff300",
        platform="manylinux2014_x86_64",
    ),
)
