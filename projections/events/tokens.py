"""What stands in a text in place of a value that was redacted."""

import re

# The digit makes it an identifier to the values check. A card's ends in the card's last four digits.
TOKEN = re.compile(r"redacted_(?:card_0[0-9a-f]{12}_[0-9]{4}|[a-z]++_0[0-9a-f]{12})")
