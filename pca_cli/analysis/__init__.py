"""What is worked out on top of a fit: choosing k, loadings, outliers, filling gaps, and the hand calculation."""
