"""Where a document's bytes come from. Everything here ends as append-only, LF-separated text."""
