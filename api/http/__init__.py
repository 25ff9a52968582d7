"""The web application: its guard, routes and OpenAPI document."""
