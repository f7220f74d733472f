"""The puzzle: one player finds one of Strips' rules in a few moves, with no money and no clock."""
