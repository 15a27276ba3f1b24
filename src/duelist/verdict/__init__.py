"""The answer, and the sentences that state it."""
