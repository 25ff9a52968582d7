"""Carries out one round. The decisions are in `rules/run`."""
