"""The overview: the whole job or run on one screen, in rows that lead to lines."""
