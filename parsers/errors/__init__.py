"""Errors, whoever prints them: tracebacks, backtraces, build errors and known signatures."""
