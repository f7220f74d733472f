"""Playing episodes off the site: model calls, simulations, benchmarks, reports and training data."""
