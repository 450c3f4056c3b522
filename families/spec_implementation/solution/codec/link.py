"""Checked frames on a line that may damage them."""

import checksums
import framing
import messages


def send(payload: bytes) -> bytes:
    return framing.frame(payload + checksums.trailer(payload))


def message_in(piece: bytes) -> str:
    body = framing.unstuff(piece)
    if len(body) < checksums.SIZE:
        raise ValueError("short")
    payload = body[: -checksums.SIZE]
    if payload + checksums.trailer(payload) != body:
        raise ValueError("checksum")
    return messages.unpack(payload)


def receive(stream: bytes) -> list[str]:
    *pieces, rest = stream.split(framing.END)
    lines = []
    for piece in filter(None, pieces):
        try:
            lines.append(message_in(piece))
        except ValueError as refusal:
            lines.append(f"error {refusal}")
    if rest:
        lines.append("error unterminated")
    bad = sum(line.startswith("error ") for line in lines)
    return [*lines, f"good {len(lines) - bad} bad {bad}"]
