"""Banks of secret rules: parsing, validation, and the templates that generate the built-in bank."""
