"""Reads todos from files, with one reader for each format."""
