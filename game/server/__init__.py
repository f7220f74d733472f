"""The serving infrastructure: request identity and limits, thread pools, worker processes and Daphne integration."""
