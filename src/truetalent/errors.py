"""The package's exceptions.

Messages and notes name parameters as Python writes them, in backticks: `method="marcel"`. The
command line rewrites those as flags.
"""


class TrueTalentError(Exception):
    """Root of every error that names a cause the caller can fix."""


class InputError(TrueTalentError, ValueError):
    """An option value or an input file is invalid."""


class InsufficientDataError(TrueTalentError):
    """The input is valid but lacks the rows or columns that the request needs."""


class ConvergenceError(TrueTalentError):
    """A fit stopped before it reached its tolerance."""
