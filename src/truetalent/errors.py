"""The package's exceptions. The command line prints them and exits with status 2."""


class TrueTalentError(Exception):
    """Root of every error that names a cause the caller can fix."""


class InputError(TrueTalentError, ValueError):
    """An option value or an input file is invalid."""


class InsufficientDataError(TrueTalentError):
    """The input is valid but lacks the rows or columns that the request needs."""


class ConvergenceError(TrueTalentError):
    """A fit stopped before it reached its tolerance."""
