"""Every decision, as plain data and functions: no I/O, no clock, no trio."""
