"""Why a board cannot be opened or saved. Each message is written for the user."""


class CannotOpen(Exception):
    pass


class AlreadyRunning(CannotOpen):
    pass


class CannotSave(Exception):
    """The disk is full, read-only or busy. Nothing was written, and a later try may work."""


class Damaged(Exception):
    pass
