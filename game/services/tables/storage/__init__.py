"""Loading, caching and saving tables."""
