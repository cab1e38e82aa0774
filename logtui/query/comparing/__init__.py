"""This run against earlier ones: what is new, fixed or slower."""
