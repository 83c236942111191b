"""The types of block and item, by what they mean for the record."""

from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import as_object, word
from projections.exactjson import Json

TEXTS = frozenset(("text", "input_text", "output_text", "refusal"))
THOUGHTS = frozenset(("thinking", "redacted_thinking", "reasoning", "reasoning-file", "summary_text"))
MEDIA = frozenset(
    (
        *("image", "image_url", "input_image", "computer_screenshot", "audio", "input_audio", "video"),
        *(
            "file",
            "input_file",
            "document",
            "container_upload",
            "blob",
            "uri",
            "compaction",
            "binary",
            "media",
        ),
        *("image-url", "audio-url", "video-url", "document-url", "uploaded-file", "text-plain"),
        *("image-data", "image-file-id", "file-data", "file-url", "file-id"),
    )
)
# These hold nothing that an answer could rest on: which tools there are, whether one may be used, settings.
ADMINISTRATIVE = frozenset(
    (
        *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "additional_tools"),
        *("configuration_update", "reasoning_deadline", "compaction_trigger"),
        *("tool_addition", "tool_removal", "mcp_tool_listing", "fallback", "toolAddition", "toolRemoval"),
        *("tool-approval-request", "tool-approval-response", "step-start", "data", "custom"),
        *("cache", "cachePoint", "cache-point", "remove", "artifact", "thought_signature"),
        *("tool-availability-delta", "capability-load-delta", "model-settings-delta", "instruction-baseline"),
        # A complaint about the model's output repeats that output, and so must not become evidence.
        *("retry-prompt", "retry-feedback"),
    )
)

REASONING = Omitted("reasoning block")


def kind_of(part: Json) -> str:
    return word(as_object(part), "type") or ""


def not_text(kind: str) -> str:
    return f"content that is not text ({kind[:40]})"
