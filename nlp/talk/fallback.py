"""What is said when no candidate will do. None of it claims to know how the news is."""

from nlp.query import Query
from nlp.text.cues import is_question

_FALLBACKS = {
    ("zh", "question"): (
        "这个我还真不知道。",
        "把我问住了，这个我还没学过。",
        "这个我答不上来，换个问法试试？",
    ),
    ("zh", "answer"): ("原来是这样，谢谢你告诉我。", "这样啊，再多讲讲？", "哦哦，然后呢？"),
    ("zh", "plain"): ("我在听，能多说一点吗？", "我没太听懂，换个说法试试？", "嗯，你接着说。"),
    ("en", "question"): (
        "I honestly don't know.",
        "You've got me there. I haven't learned that one.",
        "I can't answer that one. Try asking another way?",
    ),
    ("en", "answer"): (
        "I see. Thanks for telling me.",
        "Ah, okay. Tell me more?",
        "I see. And how do you feel about that?",
    ),
    ("en", "plain"): (
        "I'm listening. Tell me more?",
        "I didn't quite get that. Could you put it another way?",
        "Go on, I'm listening.",
    ),
}


def fallbacks(query: Query) -> tuple[str, ...]:
    if is_question(query.text):
        return _FALLBACKS[query.language[:2], "question"]
    # To ask, and then not to understand, is rude.
    has_asked = query.before.endswith(("?", "？"))
    return _FALLBACKS[query.language[:2], "answer" if has_asked else "plain"]
