"""The board in memory, how it may change, and the values that it takes."""
