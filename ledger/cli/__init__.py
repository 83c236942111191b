"""The command line. A command translates, calls the public API and prints. It decides nothing."""
