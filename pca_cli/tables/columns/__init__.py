"""What each column is called, and what it is for."""
