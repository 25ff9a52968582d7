"""How much is stored and shown. docs/checkpoints.md states each of these."""

MIB = 2**20

FILES = 500_000
"""Files and folders in one directory, not counting what is inside ignored folders."""
DIRECTORY_BYTES = 2048 * MIB
FILE_BYTES = 10 * MIB
"""libgit2 holds the GIL while it compresses a file, so this also bounds how long the event loop can be stalled."""
IGNORED_FILE_BYTES = 1 * MIB
STORE_BYTES = 5120 * MIB

COMPARED_FILE_BYTES = 2 * MIB
"""A larger file is stored and can be undone, but its lines are not shown."""
DIFF_CHARACTERS = 4_000_000
LISTED_FILES = 5_000
LISTED_COMMITS = 100
