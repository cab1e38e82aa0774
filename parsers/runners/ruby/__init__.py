"""Test runners of Ruby."""
