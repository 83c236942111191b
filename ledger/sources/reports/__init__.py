"""A written report, in Markdown or HTML: finding its cited sentences, and writing it back with notes."""
