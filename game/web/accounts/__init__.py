"""Authentication, account and policy pages."""
