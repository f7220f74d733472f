"""The names under which players are displayed."""
