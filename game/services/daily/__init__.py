"""The daily puzzle: one for each date, with attempts, streaks and a histogram.

An attempt is not a table. So no lobby, replay, export, socket or API call can reach a day's rule or anyone's moves.
"""
