"""Which environment variables are kept from the commands that the service runs in a user's project."""

import re
from collections.abc import Container, Mapping

_SECRET_NAME = re.compile(
    r"^DSH_QUEUE_|^DEEPSEEK_|(API_?KEY|TOKEN|SECRET|PASSWORD)(_|$)|(^|_)KEY(_\d+)?$", re.IGNORECASE
)
_GIT_SETTING = re.compile(r"GIT_CONFIG_KEY_\d+")
"""These hold the names of git settings, and git refuses to run if one that GIT_CONFIG_COUNT promises is missing."""


def looks_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _GIT_SETTING.fullmatch(name)


def without_secrets(environment: Mapping[str, str], allowed: Container[str] = ()) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name in allowed or not looks_secret(name)}
