"""The HTTP and websocket service, and the command line."""
