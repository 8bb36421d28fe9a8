"""Text as it is shown to people."""


def printable(text: str) -> str:
    """Users' text with no control characters: a terminal would obey them, and XML bars them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
