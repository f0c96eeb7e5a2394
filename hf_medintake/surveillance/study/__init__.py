"""A scan's rows in, tables out."""
