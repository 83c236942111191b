"""What became of a sourced claim?"""
