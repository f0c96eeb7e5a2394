"""Bytes to Arrow tables and back. Nothing here knows what a post is."""
