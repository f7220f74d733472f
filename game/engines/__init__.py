"""The games, and the contract that they implement. Nothing here imports Django."""
