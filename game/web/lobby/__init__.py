"""The front page, the rules, and the ways to create a table."""
