"""Numbers of variable length."""

from protocol import SETTINGS

MASK = int(SETTINGS["number_mask"])
STEP = 1 if SETTINGS["group_order"] == "little" else -1


def unsigned(value: int) -> int:
    if SETTINGS["sign_coding"] == "sign_bit":
        return 2 * abs(value) + (value < 0)
    if SETTINGS["sign_coding"] == "mirrored":
        value = -value
    return 2 * value if value >= 0 else -2 * value - 1


def signed(number: int) -> int:
    half, odd = divmod(number, 2)
    if SETTINGS["sign_coding"] == "sign_bit":
        return -half if odd else half
    value = -half - 1 if odd else half
    return -value if SETTINGS["sign_coding"] == "mirrored" else value


def write(number: int) -> bytes:
    groups = [number >> shift & 127 for shift in range(0, max(1, number.bit_length()), 7)][::STEP]
    written = bytearray()
    for position, group in enumerate(groups, 1):
        marked = (position == len(groups)) == (SETTINGS["marker"] == "high_last")
        written.append((group * 2 + marked if SETTINGS["marker"] == "low_more" else group + 128 * marked) ^ MASK)
    return bytes(written)


def read(data: bytes, start: int) -> tuple[int, int]:
    """Gives the number at a position, and the position after it."""
    groups = []
    for byte in data[start:]:
        byte ^= MASK
        group, marked = divmod(byte, 2) if SETTINGS["marker"] == "low_more" else divmod(byte, 128)[::-1]
        groups.append(group)
        if marked == (SETTINGS["marker"] == "high_last"):
            number = sum(group << 7 * i for i, group in enumerate(groups[::STEP]))
            if SETTINGS["overlong"] == "reject" and len(groups) > len(write(number)):
                raise ValueError("overlong")
            return number, start + len(groups)
    raise ValueError("truncated")
