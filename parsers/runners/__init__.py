"""Test runners, one file a format. They build on `runner` and `table`."""
