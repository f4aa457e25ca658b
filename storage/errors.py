from enum import StrEnum


class StorageError(Exception):
    """A problem that the user can fix. The message is one line and says how."""


class ErasedMeanwhile(StorageError):
    """Words that were about to be used have been erased since they were read."""

    def __init__(self) -> None:
        super().__init__("Someone withdrew their words while this was running. Run it again.")


class Objection(StrEnum):
    NO_SUCH_LESSON = "There is no such lesson in that chat."
    SOMEONE_ELSES = "Only an admin may change someone else's lesson."
    NO_CONSENT = "The author of that question has not agreed to its being learned."
    TOO_MANY_PHRASINGS = "A lesson may have 200 phrasings. Teach this one as a new lesson."
    BARRED = "That pair was dropped for good, or one of its authors is blocked."


class LessonRefused(StorageError):
    def __init__(self, objection: Objection) -> None:
        super().__init__(objection.value)
        self.objection = objection
