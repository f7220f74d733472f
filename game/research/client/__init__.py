"""The API client behind `eleusis play`. This package does not import Django."""
