"""Strips simulations: `simulate`, the economy lab and the bots' scores. This package does not import Django."""
