"""The check bytes that follow a payload."""

from protocol import SETTINGS

SIZE = int(SETTINGS["check_bytes"])
LIMIT = 1 << 8 * SIZE
POLYNOMIAL = int(SETTINGS["check_polynomial"])


def absorb(register: int, byte: int) -> int:
    if SETTINGS["check_kind"] == "rolling":
        return (register * POLYNOMIAL + byte) % LIMIT
    if SETTINGS["check_kind"] == "crc_left":
        register ^= byte * (LIMIT // 256)
        for _ in range(8):
            register = register * 2 % LIMIT ^ (POLYNOMIAL if register >= LIMIT // 2 else 0)
    else:
        register ^= byte
        for _ in range(8):
            register = register // 2 ^ (POLYNOMIAL if register % 2 else 0)
    return register


def trailer(payload: bytes) -> bytes:
    register = int(SETTINGS["check_start"])
    for byte in (bytes([len(payload)]) if SETTINGS["check_length"] == "included" else b"") + payload:
        register = absorb(register, byte)
    register ^= int(SETTINGS["check_final"])
    return register.to_bytes(SIZE, "big" if SETTINGS["check_order"] == "big" else "little")
