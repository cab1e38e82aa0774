"""CI systems: their jobs, steps and sections, and their own verdicts."""
