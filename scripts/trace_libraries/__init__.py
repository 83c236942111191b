"""Has tracers record a scripted conversation, and imports what they export."""
