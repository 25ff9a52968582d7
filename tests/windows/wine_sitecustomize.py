"""Installed as sitecustomize under Wine only, where one of the socket queries that trio makes at its start is missing.

trio asks which handle `select` would use, to find network filters. Wine has none, so the socket's base handle is right.
"""

import sys
from importlib import import_module

if "dsh_queue.actors.host.check_supervisor" not in sys.orig_argv:  # which does not use trio, and should start quickly
    windows_io = import_module("trio._core._io_windows")
    ask = windows_io._get_underlying_socket

    def ask_for_the_base_handle(socket, **_):
        return ask(socket)

    windows_io._get_underlying_socket = ask_for_the_base_handle
