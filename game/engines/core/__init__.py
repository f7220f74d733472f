"""The contract that every game implements. Plain Python: nothing here imports Django."""
