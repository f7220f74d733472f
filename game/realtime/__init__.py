"""What runs on the event loop: the referee, and the fan-out to open pages."""
