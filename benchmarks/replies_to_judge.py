"""Prints real conversations with the home folder's replies as JSON lines, for a judge to grade.

python -m benchmarks.replies_to_judge DATA zh|en
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.public import rows
from nlp import Responder

OPENINGS = {"zh": "dialog/zh_weibo.dev", "en": "dialog/en_byu.dev"}

data, language = Path(sys.argv[1]), sys.argv[2]
asked = [(each["turns"], each["reply"]) for each in rows(data, f"talk/{language}_with_bots")]
dialogs = [each["turns"] for each in rows(data, OPENINGS[language]) if len(each["turns"]) > 1]
asked += [(turns[:1], turns[1]) for turns in random.Random(0).sample(dialogs, 100)]
responder = Responder.load()
replies = [responder.reply(turns) for turns, _ in asked]
for (turns, theirs), reply in zip(asked, replies, strict=True):
    line = {"turns": turns[-5:], "myna": reply.text, "origin": reply.origin, "partner": theirs}
    print(json.dumps(line, ensure_ascii=False))
print(
    f"Origins: {dict(Counter(reply.origin.value for reply in replies))}.",
    f"Commonest reply: {max(Counter(reply.text for reply in replies).values())} of {len(replies)}.",
    file=sys.stderr,
)
