"""Creating tables, and assigning their seats."""
