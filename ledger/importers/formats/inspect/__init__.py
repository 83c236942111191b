"""Inspect's logs, as JSON or as an `.eval` archive. Each sample, in each epoch, is a conversation."""

from collections.abc import Iterator

from ledger.importers.archives import ZipFile, objects_in
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.formats.inspect.sample import items_in
from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Object, as_object, objects, word
from ledger.importers.labels import labelled, labels_in, merged

# An evaluation that has not finished has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def _recognises(record: Object) -> bool:
    spec = as_object(record.get("eval"))
    return ("task" in spec and "model" in spec) or record.keys() >= {"epoch", "input", "target", "messages"}


def _read(record: Object) -> Iterator[Found]:
    spec = as_object(record.get("eval"))
    samples = objects(record.get("samples"), '"samples"') if spec else [record]
    for sample in samples:
        place = (word(sample, "id"), word(sample, "epoch"))
        # Older logs give a sample no id of its own beyond its place in the data set.
        own = word(sample, "uuid") or "/".join(filter(None, (word(spec, "eval_id", "task_id"), *place)))
        model = word(spec, "model") or word(as_object(sample.get("output")), "model")
        name = "-".join(filter(None, ((word(spec, "task") or "sample").rpartition("/")[2][:24], *place)))
        labels = merged(labelled(model=model, id=own), labels_in(sample))
        time = word(sample, "started_at") or word(spec, "created")
        yield Conversation(items_in(sample), name, time, labels, holder=sample)
    if not samples:
        yield Omitted("evaluation whose samples were not logged")


def _unpack(archive: ZipFile) -> Iterator[Object] | None:
    # A sample that was run again is added under the same name, which then gives the later.
    names = dict.fromkeys(archive.namelist())
    header = next((name for name in _HEADERS if name in names), None)
    spec = next(objects_in(archive, header), {}).get("eval") if header else None
    if spec is None:
        return None
    samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
    if not samples:
        return iter(list[Object]([{"eval": spec}]))
    return ({"eval": spec, "samples": [each]} for name in samples for each in objects_in(archive, name))


FORMAT = Format("inspect", "Inspect's logs", _recognises, _read, unpack=_unpack)
