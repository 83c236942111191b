"""Capturing sources, searching them and citing them."""
