"""Is this claim settled by these figures?"""
