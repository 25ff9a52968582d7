"""The scheduler, which is reached through `system.py`. It knows nothing of HTTP routes or the command line."""
