"""Results as matplotlib figures, in one style, with no display."""
