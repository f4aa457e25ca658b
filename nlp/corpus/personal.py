"""What may be learned from a Telegram export: the words of those who agreed, and no others."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from nlp.corpus.formats.telegram import Chat, Message, pairs_of, read_chats
from nlp.corpus.input_file import InputFile
from nlp.corpus.input_path import no_pairs
from nlp.errors import NlpError
from nlp.knowledge import load_models
from nlp.safety.blocklist import Blocklist
from nlp.safety.danger import DangerReader
from nlp.safety.learnable import objections
from nlp.safety.private import is_private_pair
from nlp.settings import Settings
from nlp.text.normalize import normalize
from storage.values import ImportedPair, Level


class Export:
    def __init__(self, file: InputFile, settings: Settings, bot_id: str) -> None:
        """bot_id is this bot's own user id, since an export does not mark bots."""
        self.file, self._chats = file, read_chats(file)
        self._blocklist = Blocklist(settings.replies.blocked_words)
        self._own_bot = f"telegram:{bot_id}"
        self.speakers = _speakers(self._chats)

    def people_named(self, names: Collection[str]) -> set[str]:
        """A name is one that the export shows, or a user id."""
        people = set()
        for name in names:
            spelled = normalize(name).strip()
            found = {
                person
                for person, shown in self.speakers
                if spelled == normalize(shown) or spelled.removeprefix("user") == user_id(person)
            }
            if not found:
                raise NlpError(
                    f"Nobody in {self.file.path} is called {name}. "
                    "Run it without --speaker to see the names."
                )
            if len(found) > 1:
                ids = " or ".join(sorted(map(user_id, found)))
                raise NlpError(f"Several people are called {name}. Give --speaker {ids}.")
            people |= found
        return people

    def pairs(self, agreed: Collection[str], share: bool) -> list[ImportedPair]:
        if not all(chat.id for chat in self._chats) or any(not p for p, _ in self.speakers):
            raise self.file.error(
                "lacks the ids of its chat or its people, so /forget could not find their words. "
                "Export it again with Telegram Desktop"
            )

        said = list({m.text for c in self._chats for m in c.messages if m.person in agreed})
        models = load_models()
        danger = DangerReader(models.encoder, models.tagger)
        reasons = dict(zip(said, objections(said, self._blocklist, danger), strict=True))

        def objection(message: Message) -> str:
            if message.person == self._own_bot:
                return "messages from bots"
            if message.person not in agreed:
                return "messages from people not named"
            return reasons[message.text] and f"messages {reasons[message.text]}"

        left_out = self.file.left_out
        found = [pair for chat in self._chats for pair in pairs_of(chat, objection, left_out)]
        if not found:
            raise no_pairs(self.file.path, left_out, "A pair needs two named people who talk")
        return [
            replace(pair, level=Level.SHARE)
            if share and not is_private_pair(pair.prompt, pair.reply)
            else pair
            for pair in found
        ]


def user_id(person: str) -> str:
    return person.removeprefix("telegram:")


def _speakers(chats: list[Chat]) -> Counter[tuple[str, str]]:
    """How many messages each person wrote under each name."""
    return Counter((m.person, m.name) for chat in chats for m in chat.messages if not m.unfit)
