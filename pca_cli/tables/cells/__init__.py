"""What a cell holds: a number, nothing, or a word."""
