"""Files to batches of numbers, and back. The only importer of polars."""
