"""Test runners of JavaScript."""
