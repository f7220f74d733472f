"""Running a table: moves, clocks, turns and endings."""
