"""Why a board cannot be opened or saved. Each message is written for the user."""


class CannotOpen(Exception):
    pass


class AlreadyRunning(CannotOpen):
    pass


class CannotSave(Exception):
    """One write or read failed, as on a full or read-only disk. Nothing was written, and the service goes on."""


class Damaged(Exception):
    pass
