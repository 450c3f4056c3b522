"""The link's codec: `python3 -S main.py COMMAND < LINES`. A command loads only the modules that it needs."""

import sys


def from_hex(text: str) -> bytes:
    return b"" if text == "-" else bytes.fromhex(text)


def answer(command: str, line: str) -> str:
    if command == "integer":
        import integers

        return integers.write(integers.unsigned(int(line))).hex()
    if command == "checksum":
        import checksums

        return checksums.trailer(from_hex(line)).hex()
    if command == "frame":
        import framing

        return framing.frame(from_hex(line)).hex()

    import messages

    try:
        if command == "unpack":
            return messages.unpack(from_hex(line))
        payload = messages.pack(line)
    except ValueError as refusal:
        return f"error {refusal}"
    if command == "pack":
        return payload.hex() or "-"

    import link

    return link.send(payload).hex()


def main(command: str) -> None:
    lines = sys.stdin.read().splitlines()
    if command == "receive":
        import link

        print(*link.receive(bytes.fromhex("".join(lines))), sep="\n")
    else:
        print(*(answer(command, line) for line in lines), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
