"""Statistics over a benchmark run's stored records."""
