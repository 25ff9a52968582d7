"""Recurring todos."""
