"""Fetching sources and splitting them into blocks, and asking models about them. Nothing here records."""
