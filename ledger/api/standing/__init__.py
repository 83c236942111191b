"""Holding an agent's calls, results and answers to the record."""
