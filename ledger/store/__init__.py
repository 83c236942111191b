"""Where a ledger is kept: its directory, its database and the one path by which it is written."""
