"""Python's test runners, and the scripts that drive them."""
