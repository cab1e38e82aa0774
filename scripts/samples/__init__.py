"""Writes the samples that are made up."""
