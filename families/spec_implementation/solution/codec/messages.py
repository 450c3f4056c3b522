"""Messages as payloads. A ValueError has the words that follow `error`."""

import integers
from protocol import FIELDS, SETTINGS

NAMES = {tag: name for name, (tag, _) in FIELDS.items()}


def keep(message: dict[str, str], name: str, value: str) -> None:
    if name in message and SETTINGS["repeats"] == "error":
        raise ValueError(f"repeat {name}")
    if name not in message or SETTINGS["repeats"] == "last":
        message[name] = value


def write_field(name: str, value: str) -> bytes:
    tag, kind = FIELDS[name]
    if kind != "text":
        number = integers.unsigned(int(value)) if kind == "sint" else int(value)
        return integers.write(2 * tag) + integers.write(number)
    if SETTINGS["text_coding"] == "counted":
        return integers.write(2 * tag + 1) + integers.write(len(value)) + value.encode()
    return integers.write(2 * tag + 1) + value.encode() + b"\0"


def pack(line: str) -> bytes:
    message: dict[str, str] = {}
    for item in line.split() if line != "-" else []:
        name, value = item.split("=")
        if name not in FIELDS:
            raise ValueError(f"unknown {name}")
        if FIELDS[name][1] == "uint" and int(value) < 0:
            raise ValueError(f"range {name}")
        keep(message, name, value)
    names = list(message)
    if SETTINGS["field_order"] != "given":
        names.sort(key=FIELDS.__getitem__ if SETTINGS["field_order"] == "tag" else str)
    if SETTINGS["blank_fields"] == "omit":
        names = [name for name in names if message[name] != ("" if FIELDS[name][1] == "text" else "0")]
    return b"".join(write_field(name, message[name]) for name in names)


def read_text(payload: bytes, start: int) -> tuple[str, int]:
    if SETTINGS["text_coding"] == "counted":
        size, start = integers.read(payload, start)
        end = after = start + size
    else:
        end = (payload + b"\0").index(0, start)
        after = end + 1
    if after > len(payload):
        raise ValueError("truncated")
    return payload[start:end].decode(), after


def unpack(payload: bytes) -> str:
    message: dict[str, str] = {}
    position = 0
    while position < len(payload):
        key, position = integers.read(payload, position)
        tag, is_text = divmod(key, 2)
        value, position = read_text(payload, position) if is_text else integers.read(payload, position)
        if tag not in NAMES:
            if SETTINGS["unknown_tags"] == "error":
                raise ValueError(f"unknown {tag}")
            continue
        name = NAMES[tag]
        if is_text != (FIELDS[name][1] == "text"):
            raise ValueError(f"kind {name}")
        keep(message, name, str(integers.signed(int(value)) if FIELDS[name][1] == "sint" else value))
    return " ".join(f"{name}={message[name]}" for name in sorted(message, key=FIELDS.__getitem__)) or "-"
