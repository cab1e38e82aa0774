"""`go test`, and the tools that build on it."""
