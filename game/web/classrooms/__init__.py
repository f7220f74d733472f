"""A class's pages, for its teacher and its students."""
