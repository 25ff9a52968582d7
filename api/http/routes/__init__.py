"""The routes, grouped by what they do."""
