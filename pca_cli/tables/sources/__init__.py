"""Files, arrays and frames as pieces that threads can parse apart."""
