"""Rows that are no samples, or that the user leaves out."""
