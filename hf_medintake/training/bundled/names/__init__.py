"""How the tables in `hf_medintake.drugs` and its context model are made."""
