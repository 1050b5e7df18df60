"""The working of a Jacobi solve, set out so that each number follows from numbers above it."""
