"""Recording what happened elsewhere: transcripts, request logs and traces."""
