"""Errors whose message is one line for the user: the cause, then the remedy."""


class HarvesterError(Exception):
    """The command could not run."""

    exit_code = 1


class UsageError(HarvesterError):
    """An argument makes no sense."""

    exit_code = 2


class DocumentError(HarvesterError):
    """The document itself is at fault, so the failure is stored. Worded as `cause: detail`."""


class UnavailableError(HarvesterError):
    """A file cannot be had just now, through no fault of its content, so nothing is stored."""


class Interrupted(KeyboardInterrupt):
    """A signal asked the command to stop."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.exit_code = 128 + signal_number
