"""What every program is made to do: read a fare, ask a sub-agent for a tax, and invent a fee."""

QUESTION = "What does the night train cost?"
ERRAND = "Find the tax. The booking fee is $19."
REPORT = "The tax is $31.20."
ANSWER = "The fare is $412.50 and the tax is $31.20. The booking fee is $19."
FILES = {"fare.txt": "fare: 412.50\n", "tax.txt": "tax: 31.20\n"}
# A second turn, after the first has been summarised.
SUMMARY = "The booking fee is $19."
AGAIN = "And the fee once more?"
