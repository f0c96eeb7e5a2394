"""Posts in, a row for each post and drug out; locally and on Spark."""
