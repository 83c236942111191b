"""Are an answer's figures, dates and identifiers in the record?"""
