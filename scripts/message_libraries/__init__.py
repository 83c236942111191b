"""Has the providers' and frameworks' libraries save one scripted conversation, and imports the files."""
