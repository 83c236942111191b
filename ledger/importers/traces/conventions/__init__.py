"""One module for each way in which a tracer describes its spans. `table.py` lists them."""
