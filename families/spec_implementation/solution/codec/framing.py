"""Keeps the flag byte out of a frame's body."""

from protocol import SETTINGS

FLAG, ESCAPE, XOR = (int(SETTINGS[name]) for name in ("flag_byte", "escape_byte", "escape_xor"))
CODES = {FLAG: FLAG ^ XOR, ESCAPE: ESCAPE ^ XOR} if SETTINGS["stuffing"] == "xor" else {FLAG: 1, ESCAPE: 2}
MEANINGS = {code: byte for byte, code in CODES.items()}
END = bytes([FLAG])


def frame(body: bytes) -> bytes:
    if SETTINGS["stuffing"] == "runs":
        parts = [bytes([(len(run) + 1) ^ FLAG]) + run for run in body.split(END)]
    else:
        parts = [bytes([ESCAPE, CODES[byte]] if byte in CODES else [byte]) for byte in body]
    return (END if SETTINGS["opening_flag"] == "always" else b"") + b"".join(parts) + END


def unstuff(piece: bytes) -> bytes:
    if SETTINGS["stuffing"] == "runs":
        runs = []
        while piece:
            size = piece[0] ^ FLAG
            if size > len(piece):
                raise ValueError("stuffing")
            runs.append(piece[1:size])
            piece = piece[size:]
        return END.join(runs)
    body, rest = bytearray(), iter(piece)
    for byte in rest:
        meant = MEANINGS.get(next(rest, -1)) if byte == ESCAPE else byte
        if meant is None:
            raise ValueError("stuffing")
        body.append(meant)
    return bytes(body)
