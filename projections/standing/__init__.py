"""How does an answer stand against the record?"""
