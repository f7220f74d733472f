"""Leaderboard and profile pages."""
