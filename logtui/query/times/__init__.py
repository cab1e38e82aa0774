"""When each line was printed, and where the time went."""
