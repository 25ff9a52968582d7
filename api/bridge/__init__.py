"""The Python side of the plugin that runs inside DSH (web/bridge). The plugin relays; every decision is made here."""
