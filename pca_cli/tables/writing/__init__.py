"""Rows out, to files that are replaced whole or not at all."""
