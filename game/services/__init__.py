"""The site's domain logic. Views and consumers change games and classes only through this package."""
