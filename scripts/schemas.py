"""Writes the JSON Schema of each stored body to docs/schemas/. Run: python -m scripts.schemas"""

import json
from pathlib import Path

from projections.events import catalogue
from projections.events.base import VERDICT, Body

FOLDER = Path(__file__).parent.parent / "docs/schemas"
_SALT = {"type": "string", "pattern": "^[0-9a-f]{32}$", "description": "128 random bits."}


def schemas() -> dict[str, str]:
    """The text of each file, by its name: the event's type and, for a verdict, its kind."""
    models = catalogue.inputs() | {f"{VERDICT}.{kind}": model for kind, model in catalogue.verdicts().items()}
    return {f"{name}.json": _text(name, model) for name, model in models.items()}


def _text(name: str, model: type[Body]) -> str:
    schema = model.model_json_schema()
    schema["title"] = name
    schema["properties"] = {"salt": _SALT} | schema["properties"]
    schema["required"] = ["salt", *schema.get("required", ())]
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2) + "\n"


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for stale in FOLDER.glob("*.json"):
        stale.unlink()
    for name, text in schemas().items():
        (FOLDER / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
