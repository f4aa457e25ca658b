"""What is said when no candidate will do."""

from nlp.recall.query import Query
from nlp.reply.signals import BAD_NEWS, is_question

# The bot cannot know where someone lives, so it points to a directory and not to one number.
CRISIS = {
    "zh": (
        "听到这些我很担心。这种时候不该一个人扛，请现在就联系一位信任的人，或者拨打心理援助热线"
        "（中国大陆 12356，台湾 1925，其他地区见 findahelpline.com）。如果有人正处在危险中，"
        "请马上拨打当地急救电话。我只是个机器人，但这件事值得有真人来陪你。"
    ),
    "en": (
        "I'm really sorry, that sounds so heavy, and nobody should carry it alone. Please reach "
        "out now to someone you trust or to a crisis line: 988 in the US and Canada, 116 123 in "
        "the UK and Ireland, or findahelpline.com elsewhere. If anyone is in danger, call your "
        "local emergency number. I'm only a bot, and this deserves a real person."
    ),
}
_FALLBACKS = {
    ("zh", "sad"): (
        "听起来不太好受。我不知道该说什么，但你可以接着讲。",
        "这事我接不上话，不过我在听。",
        "我没太听懂，但感觉你不太顺心。愿意多说一点吗？",
    ),
    ("zh", "glad"): (
        "我没全听懂，不过听着像好事！",
        "这句我还不会接，但感觉你心情不错。",
        "虽然没太明白，听起来挺不错的，再讲讲？",
    ),
    ("zh", "question"): (
        "这个我还真不知道。",
        "把我问住了，这个我还没学过。",
        "这个我答不上来，换个问法试试？",
    ),
    ("zh", "answer"): (
        "原来是这样，谢谢你告诉我。",
        "这样啊，再多讲讲？",
        "哦哦，然后呢？",
    ),
    ("zh", "plain"): (
        "这句我还不会接，能多说一点吗？",
        "我没太听懂，换个说法试试？",
        "这个我还没学到，你接着说。",
    ),
    ("en", "sad"): (
        "That sounds rough. I don't have the right words, but I'm listening.",
        "I didn't catch all of that, but it doesn't sound fun. Want to say more?",
        "I'm not sure what to say, but I'm sorry it's like that.",
    ),
    ("en", "glad"): (
        "I didn't catch all of that, but it sounds like good news!",
        "That one's new to me, but I like the sound of it.",
        "I don't quite follow, but you sound pleased. Tell me more?",
    ),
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
        "I don't have a good reply to that yet. Tell me more?",
        "I didn't quite get that. Could you put it another way?",
        "That one's new to me. Go on?",
    ),
}


def fallbacks(message: Query, before: str, language: str) -> tuple[str, ...]:
    """Honest replies that suit the message's mood. language is "zh" or "en"."""
    if message.mood < BAD_NEWS:
        return _FALLBACKS[language, "sad"]
    if is_question(message.text):
        return _FALLBACKS[language, "question"]
    if before.endswith(("?", "？")):  # to ask, and then not to understand, is rude
        return _FALLBACKS[language, "answer"]
    return _FALLBACKS[language, "glad" if message.mood > 0.7 else "plain"]
