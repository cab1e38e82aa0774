"""Test runners, one file a format."""
