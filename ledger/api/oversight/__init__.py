"""What an auditor or a reviewer does with the whole record: choose, search, review, sample and retain."""
