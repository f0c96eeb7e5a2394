"""The systems of both papers, trained and scored alike. `catalogue.py` lists them."""
