"""One sentence held against one receipt."""
