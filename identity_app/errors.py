"""The errors that users are shown."""


class UserError(Exception):
    """Something the user can put right. The message gives the cause and the remedy.

    Each argument is one line. A line break within one can only have come from the name of a file.
    """

    def __str__(self) -> str:
        return "\n".join(self.args)


class NothingFound(UserError):
    """A file could be read, but holds no face or too little speech."""
