"""The life of a claim that cites a source."""
