"""The steps of reading a printed matrix: its lines, its rows, and its shape."""
