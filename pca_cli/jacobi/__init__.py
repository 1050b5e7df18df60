"""Jacobi's method, two-sided and one-sided, as generators of events.

Read it in this order: rotation, pivots, two_sided, one_sided, rounds.
"""
