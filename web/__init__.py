"""The board (built into `static/`) and the plugin that runs inside DSH (`bridge/`)."""
