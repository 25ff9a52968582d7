"""The scheduler. `system.py` is its only door; it knows nothing of HTTP routes or the command line."""
