"""The SQLite database: its layout, opening it, and its backups."""
