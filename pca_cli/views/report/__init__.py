"""One HTML page that holds the whole analysis, can be explored, and loads nothing."""
