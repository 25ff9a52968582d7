"""Sizes past which input is refused. Text is counted in characters."""

TITLE = 500
NOTE = 50_000
FEEDBACK = 20_000
CHECK_COMMAND = 4_000
PATH = 4_096
NAME = 200
AFTER = 100
ANSWERS = 100
FIELDS = 100
TODOS_AT_ONCE = 5_000
REQUEST_BYTES = 8 * 2**20
IMPORT_BYTES = 256 * 2**20
