"""The HTML views: they parse the request, call the services and render the response."""
