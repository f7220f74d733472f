"""Training data from the episodes that `eval` plays. This package does not import Django."""
