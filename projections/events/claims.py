"""Claims about a served result, and the verdicts on them."""
