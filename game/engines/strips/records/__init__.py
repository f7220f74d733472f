"""What is derived from a finished Strips episode: results, outcomes, metrics, replays and rows."""
