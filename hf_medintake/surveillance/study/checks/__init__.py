"""The experiments that show whether a study's statistics can be trusted."""
