"""Tools that start other tools, such as builds and test runners."""
