"""What release 1.0 made of a file, as far as that decides how its ledgers know a conversation.

Those ledgers hold keyed hashes of the messages as 1.0 parsed them, and an erased run leaves nothing else. So
to keep an erased conversation out, each record is also read here, mistakes and all. Nothing read here is
recorded, and nothing here may change a hash.
"""
