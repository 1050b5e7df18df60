"""Joins tables to the mathematics: passes over the data, many files, a cluster."""
