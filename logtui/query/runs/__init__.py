"""A CI run of many jobs."""
