class StorageError(Exception):
    """A problem that the user can fix. The message is one line and says how."""


class ErasedMeanwhile(StorageError):
    """Words that were about to be used have been erased since they were read."""

    def __init__(self) -> None:
        super().__init__("Someone withdrew their words while this was running. Run it again.")
