"""A table's pages: playing, watching and replays."""
