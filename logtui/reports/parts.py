"""A list under a heading, which the summary and the Markdown report each draw in their own way."""
