"""GitHub Actions through its REST API: from an address that someone pasted to its jobs' logs."""
