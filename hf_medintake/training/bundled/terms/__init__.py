"""How the bundled table of reaction terms is made."""
