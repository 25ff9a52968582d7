"""This computer: its clock, files and processes."""
