"""Reading transcripts, traces and other outside records, and recording them once."""
