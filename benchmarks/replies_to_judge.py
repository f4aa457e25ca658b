"""Prints messages and a new install's replies as TSV, for a judge who has not seen the starter.

python -m benchmarks.replies_to_judge DATA zh|en hybrid|generate
"""

import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.public import fresh_home, rows
from nlp import Responder
from nlp.starter import situations
from nlp.text.normalize import gist

data, language, mode = sys.argv[1:]
prompts = [each["text"] for each in rows(Path(data), f"recall/{language}_smalltalk.prompts")]
everyday = (Path(__file__).parent / f"data/everyday_{language}.txt").read_text("utf-8").splitlines()
messages = random.Random(0).sample(prompts, 200) + [t for t in everyday if t[:1] not in ("", "#")]
with fresh_home():
    responder = Responder.load(mode=mode)
    replies = [responder.reply([message]) for message in messages]
for number, (message, reply) in enumerate(zip(messages, replies, strict=True), 1):
    print(number, reply.source, message, reply.text, sep="\t")
known = {gist(prompt) for situation in situations(language) for prompt in situation.prompts}
print(
    f"Word for word in the starter: {sum(gist(message) in known for message in messages)}.",
    f"Sources: {dict(Counter(reply.source for reply in replies))}.",
    f"Commonest reply: {max(Counter(reply.text for reply in replies).values())} times.",
    file=sys.stderr,
)
