"""Questions about a log. The viewer and the reports ask the same ones."""
