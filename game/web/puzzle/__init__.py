"""The pages of the daily puzzle and of challenge links."""
