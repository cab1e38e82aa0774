"""What the log means: the verdict, which failures count, their order, and who is at fault."""
