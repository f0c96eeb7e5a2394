"""Labelled posts, the shared task's run files, and the SMM4H builder."""
