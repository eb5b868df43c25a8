"""The errors that users see."""


class TickertoneError(Exception):
    """A failure that the user can act on. Its message is one line that names the cause."""


class DatabaseUnavailable(TickertoneError):
    """The database could not be reached or was busy. Nothing was half written: try again."""


class RowsRefused(TickertoneError):
    """The database would not take some value of the rows that it was given."""
