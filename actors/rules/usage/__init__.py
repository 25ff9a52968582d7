"""Tokens, what they cost, and the budget."""
