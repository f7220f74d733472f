"""The built-in bots of Strips, and the moves made for a seat that fails to move."""
