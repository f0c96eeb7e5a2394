"""Training the per-drug model and its teacher."""
