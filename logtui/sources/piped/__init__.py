"""Pipes, and the output of a command."""
