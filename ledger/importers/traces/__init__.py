"""From spans to the conversation that they show, and the run that keeps it."""
