"""Notes, entries, checkpoints, tiles, keys and witnesses. Nothing here knows of claims."""
