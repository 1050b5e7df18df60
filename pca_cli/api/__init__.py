"""A function for each command. The commands call these, and `pca_cli` exports them."""
