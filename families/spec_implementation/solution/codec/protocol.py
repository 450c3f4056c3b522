"""The protocol's settings, and each field's tag and type. Every seed has its own version of this file."""

SETTINGS: dict[str, str] = {}
FIELDS: dict[str, tuple[int, str]] = {}
