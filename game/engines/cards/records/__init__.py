"""What is derived from a finished Cards episode: results, outcomes, replays and rows."""
