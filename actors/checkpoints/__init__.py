"""Snapshots of working directories, and what is made from them: diffs, undoing a todo, and committing one."""
