"""Mailboxes, supervision and introspection. Knows nothing of todos."""
