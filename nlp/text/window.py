_WINDOW = 300  # bytes, so that a language whose characters say less gets more of them


def window(text: str) -> str:
    """A long message is read at its two ends, where the point usually is."""
    whole = text.encode(errors="replace")
    if len(whole) <= _WINDOW:
        return text
    return (whole[: _WINDOW // 2] + b" " + whole[-_WINDOW // 2 + 1 :]).decode(errors="ignore")
