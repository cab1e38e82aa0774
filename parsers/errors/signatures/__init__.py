"""Tables of the lines that are known for what they are: faults, symptoms and launchers' reports."""
