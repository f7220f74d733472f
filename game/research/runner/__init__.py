"""Playing episodes locally, without the site. This package does not import Django."""
