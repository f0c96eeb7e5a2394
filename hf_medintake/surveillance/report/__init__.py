"""Tables in, a page out."""
