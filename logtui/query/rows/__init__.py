"""The rows of the folding document, and the names and places in them."""
