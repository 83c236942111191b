"""Why a claim was not entailed, and what would be."""
