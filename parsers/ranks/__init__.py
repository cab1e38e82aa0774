"""Who printed each line, on which host, and through which library."""
