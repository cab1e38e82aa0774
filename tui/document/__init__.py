"""The folding document: its rows, its cursor, and what moves the cursor."""
