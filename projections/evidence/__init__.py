"""What does this source contain?"""
