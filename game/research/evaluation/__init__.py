"""The benchmark, `eleusis eval`: planning, playing and scoring. This package does not import Django."""
