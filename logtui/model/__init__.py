"""What is known about a log: its lines, the groups that own them, who printed them, what failed."""
