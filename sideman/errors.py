"""The one exception that users are meant to read."""


class SidemanError(Exception):
    """Bad input or a fault in the set-up. The message is one line that names the cause."""


def describe(error: SidemanError | OSError) -> str:
    """The cause in words, without the error number that Python puts first."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error)


def complaint(error: SidemanError | OSError) -> str:
    """The cause, after the name of the file if the system gave one."""
    where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
    return where + describe(error)
