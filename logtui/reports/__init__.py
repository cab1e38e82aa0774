"""Reports that are printed instead of viewing."""
