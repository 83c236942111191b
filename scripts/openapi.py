"""Writes the HTTP service's OpenAPI document to docs/openapi.json. Run: python -m scripts.openapi"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger import Ledger
from ledger.http.app import application
from ledger.http.service import Service, Settings

FILE = Path(__file__).parent.parent / "docs/openapi.json"


def main() -> None:
    with TemporaryDirectory() as folder, Ledger.open(folder, create=True) as log:
        document = application(Service(log, Settings())).app.openapi()
    FILE.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
