"""A session's log as people read it: its entries, a page of them, and the reply that is being written."""
