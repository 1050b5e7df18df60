"""Results as text. A view builds a document, and a renderer sets it for the terminal, Markdown, LaTeX or HTML."""
