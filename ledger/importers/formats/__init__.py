"""One module for each format that people save. `table.py` lists them."""
