"""From summaries of rows to a frozen model, by one of two Jacobi routes."""
