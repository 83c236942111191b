"""The values check: are the figures, dates and identifiers of an answer in the record?"""
