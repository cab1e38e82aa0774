"""URLs, and GitHub's API."""
