"""Failures that a user can act on. Each message names the cause and the remedy, and every door shows it as it is."""


class PrgateError(Exception):
    """Base of every expected failure."""


class BadInputError(PrgateError):
    """The request itself is wrong."""


class NotFoundError(PrgateError):
    """The thing asked for does not exist, or cannot be seen."""


class AccessError(PrgateError):
    """A credential or a setting forbids it."""


class TooLargeError(PrgateError):
    """A documented limit was passed."""


class UnavailableError(PrgateError):
    """A service is down or rate-limited: the same request may work later."""


class BudgetError(PrgateError):
    """A call budget is used up."""
