"""The model of every event body, one module for each subject.

`base` has what they share, `encoding` their bytes, and `catalogue` finds a model by its type.
"""
