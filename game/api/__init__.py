"""The JSON API and its two WebSocket consumers. They parse requests, call the services and serialize responses."""
