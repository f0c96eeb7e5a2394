"""How the shipped models and tables are made. Needs the `rebuild` extra."""
