"""How a long command tells its caller where it stands."""


class Progress:
    """Ignores everything. Subclass it to show progress."""

    def start(self, label: str, total: int | None, unit: str) -> None:
        """Begin a step, such as `start("Reading", 300, "pages")`."""

    def advance(self, amount: int = 1) -> None:
        """Count work done in the current step."""

    def finish(self) -> None:
        """End the current step."""


SILENT = Progress()
