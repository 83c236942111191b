"""The life of a sourced claim."""
