"""The bodies of Gemini's `generateContent`, as the API spells them or as its Python library does."""

from ledger.importers.items import Gap, Item, Omitted, Result
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word, written
from ledger.importers.messages import items_of
from projections.events.conversation import Missing
from projections.exactjson import Json

_CACHED = Gap(Missing.MESSAGE, "cached content that only the provider holds")
_SEARCHED = Gap(Missing.RESULT, "the pages that the provider searched or fetched")


def contents_in(request: Object) -> list[Json] | None:
    """The libraries also take one content, and bare strings or parts, which are the user's."""
    given = request.get("contents")
    each = given if isinstance(given, list) else [given]
    return None if given is None else [_content(one) for one in each]


def cached_in(request: Object) -> list[Item]:
    holders = (request, as_object(request.get("config")))
    return [_CACHED] if any(first(each, "cachedContent", "cached_content") for each in holders) else []


def is_generation(body: Object) -> bool:
    return bool(body.keys() & {"candidates", "promptFeedback", "prompt_feedback"})


def gathered(chunks: list[Object]) -> Object:
    """A streamed response as one. Each chunk has the next parts, and the last grounding is the whole."""
    whole: dict[str | None, Object] = {}
    parts: dict[str | None, list[Json]] = {}
    for candidate in (as_object(each) for chunk in chunks for each in as_list(chunk.get("candidates"))):
        index = word(candidate, "index") or "0"
        whole[index] = whole.get(index, {}) | {key: value for key, value in candidate.items() if value}
        parts.setdefault(index, []).append(candidate.get("content"))
    return chunks[-1] | {"candidates": [each | {"content": parts[index]} for index, each in whole.items()]}


def generated(body: Object, time: str | None) -> list[Item]:
    candidates = list(map(as_object, as_list(body.get("candidates"))))
    given = candidates[0].get("content") if candidates else None
    pieces = [as_object(each) for each in (given if isinstance(given, list) else [given])]
    said = items_of([{**each, "role": "model"} for each in pieces if each.get("parts")], time)
    if not said:
        return [Omitted("request without a response")]
    return [*grounding_in(candidates[0]), *said, *[Omitted("alternative choice")] * (len(candidates) - 1)]


def grounding_in(holder: Object) -> list[Item]:
    """What the provider's own tools gave the model. It returns passages from a store, but not web pages."""
    grounding = as_object(first(holder, "groundingMetadata", "grounding_metadata"))
    chunks = map(as_object, as_list(first(grounding, "groundingChunks", "grounding_chunks")))
    sources = [as_object(next(filter(None, chunk.values()), None)) for chunk in chunks]
    passages: list[Json] = [source for source in sources if word(source, "text")]
    fetched = as_object(first(holder, "urlContextMetadata", "url_context_metadata"))
    searched = first(grounding, "webSearchQueries", "web_search_queries") or any(fetched.values())
    served: list[Item] = [Result(written(passages), tool="retrieval")] if passages else []
    return [*served, _SEARCHED] if searched or len(passages) < len(sources) else served


def _content(given: Json) -> Json:
    if "parts" in as_object(given):
        return {**as_object(given), "role": as_object(given).get("role") or "user"}
    parts = given if isinstance(given, list) else [given]
    return {"role": "user", "parts": [each if isinstance(each, dict) else {"text": each} for each in parts]}
