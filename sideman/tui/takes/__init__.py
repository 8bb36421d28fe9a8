"""The Takes view: everything that was played, and how it went."""
