"""The errors that users are shown."""


class UserError(Exception):
    """Something the user can put right. The message gives the cause and the remedy."""


class NothingFound(UserError):
    """A file could be read, but holds no face or too little speech."""
