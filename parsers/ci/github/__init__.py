"""GitHub Actions: its raw logs, the columns that `gh` adds, and copies of its web page."""
