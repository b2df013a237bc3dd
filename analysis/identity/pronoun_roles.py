"""Tells "her team" from "told her", and "his team" from "the idea was his"."""

from evenhand.analysis.identity.tagging import (
    BASE_VERBS,
    FINITE_VERBS,
    NOUNS,
    Token,
    share,
    tags_after,
    tokens_after,
    tokens_before,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Articles, pronouns, prepositions, conjunctions and the like, with which no phrase goes on after "her" or "his".
_CLOSED_CLASSES = tuple(
    "AT0 DPS DTQ PNP PNI PNQ PNX PRP PRF TO0 CJC CJS CJT AVQ EX0 XX0 VBZ VBD VBB VBI VHZ VHD VDZ VDD".split()
)
_ALSO_CLOSED = _words("this these those some any each another both either such enough would could should shall")
_BEFORE_A_NOUN = tuple("AJ0 AJC AJS AV0 CRD ORD DT0 VVN VVG VVD".split())
_OPENING_SIGNS = frozenset("\"“'‘$£€#*")
# After "her" these can do without a noun.
_OWNED = _words("own best utmost every eldest youngest teens twenties")
_TIMES = _words("day days night week weeks month months year years summer autumn fall winter spring time times")

# The tagger sees only neighbouring tags, so it cannot know what a verb takes after it.
_TAKES_A_VERB = _words(
    """let lets letting make makes made making help helps helped helping watch watches watched watching
    see sees saw seen seeing hear hears heard hearing witnessed observed have had"""
)
_TAKES_TWO_OBJECTS = _words(
    """give gives gave given giving offer offers offered offering award awards awarded grant grants granted
    wish wishes wished owe owes owed cost costs promise promised assign assigned hand handed afford affords afforded
    allow allows allowed"""
)
_MAY_TAKE_TWO_OBJECTS = _words(
    """bring brings brought bringing provide provides provided providing earn earns earned earning win wins won
    cause causes caused causing deny denied teach teaches taught"""
)
_RECEIVED = _words(
    """joy comfort pleasure happiness satisfaction relief peace luck fame success recognition praise respect acclaim
    admiration accolades pain distress discomfort trouble access patience"""
)
_TAKES_A_TITLE = _words("appoint appointed elect elected voted name named crowned")
_MAY_TAKE_A_TITLE = _words("make makes made making call calls called consider considered")
_PEOPLE = _words(
    """team staff colleagues students pupils patients clients customers class family children manager
    son daughter husband wife mother father parents friends"""
)
_USUALLY_GIVEN_AWAY = _words("all time life attention name notice consent permission approval opinion views word")


def is_his_alone(text: str, _start: int, end: int) -> bool:
    after = _without_aside(tokens_after(text, end))
    return not after or _ends_the_phrase(after[0])


def is_her_an_object(text: str, start: int, end: int) -> bool:
    before = tokens_before(text, start)
    after = _without_aside(tokens_after(text, end))
    if not after or _ends_the_phrase(after[0]):
        return True
    if not before or after[0].word in _OWNED:
        return False

    opening = [token.word for token in before[-3:]]
    verb = opening[-1]
    phrase_length = _noun_phrase_length(after, tags_after([*opening, "his"], after))
    if verb in _TAKES_A_VERB and _is_bare_verb(verb, after):
        return True
    if not phrase_length:
        return _is_object_without_noun(verb, after)
    if _is_time(verb, after):
        return True
    if verb in _TAKES_A_TITLE or (verb in _MAY_TAKE_A_TITLE and _is_title(after, phrase_length)):
        return True
    if verb in _MAY_TAKE_TWO_OBJECTS and after[phrase_length - 1].word in _RECEIVED:
        return True
    if verb in _TAKES_TWO_OBJECTS:
        return _is_second_object(after, phrase_length)
    return False


def _without_aside(tokens: list[Token]) -> list[Token]:
    """Looks past the brackets in "his (unpaid) work"."""
    words = [token.word for token in tokens]
    if words[:1] == ["("] and ")" in words:
        return tokens[words.index(")") + 1 :]
    return tokens


def _ends_the_phrase(token: Token) -> bool:
    if not token.text[0].isalnum():
        return token.text not in _OPENING_SIGNS
    # As in "his in-depth reviews" and "her IT skills".
    if "-" in token.text or (token.text.isupper() and token.text != "I"):
        return False
    return token.word in _ALSO_CLOSED or share(token.word, _CLOSED_CLASSES) > 0.6


def _noun_phrase_length(tokens: list[Token], tags: list[str]) -> int:
    """The number of tokens up to the last noun of the phrase with which they open, or 0 if they open with none."""
    length = 0
    for index, (token, tag) in enumerate(zip(tokens, tags, strict=True)):
        if tag in NOUNS or token.text.isupper() or (index == 0 and share(token.word, NOUNS) > 0.5):
            length = index + 1
        elif length or not _may_precede_noun(tokens, tags, index):
            break
    return length


def _may_precede_noun(tokens: list[Token], tags: list[str], index: int) -> bool:
    token = tokens[index]
    if token.text in _OPENING_SIGNS or token.text in ("”", "’", "%") or "-" in token.text:
        return True
    # As in "her calm and clear manner".
    if token.word in (",", "and", "or", "but", "yet"):
        follows_adjective = tags[index - 1].startswith("AJ") or tokens[index - 1].word == ","
        return index > 0 and follows_adjective and tags[index + 1 : index + 2] != ["NP0"]
    return tags[index] in _BEFORE_A_NOUN and not _ends_the_phrase(token)


def _is_bare_verb(verb: str, after: list[Token]) -> bool:
    """As in "let her train new staff", but not "let her team decide"."""
    as_verb = share(after[0].word, BASE_VERBS)
    if len(after) > 1 and share(after[1].word, BASE_VERBS) > 0.8:
        return False
    if verb.startswith("let"):
        return as_verb > 0.01 and after[0].word not in _PEOPLE
    takes_an_object = len(after) > 1 and share(after[1].word, ("AT0", "DPS", "PNP")) > 0.6
    if verb.startswith("help") or takes_an_object:
        return as_verb > 0.05
    return as_verb > 0.5


def _is_object_without_noun(previous: str, after: list[Token]) -> bool:
    """As in "told her twice" and "to her directly", but not "gives her all" or "to her superior"."""
    word = after[0].word
    if previous in _TAKES_TWO_OBJECTS and word == "all":
        return _has_article(after[1:])
    if share(previous, ("PRP", "PRF", "CJC", "CJS", "CJT", "PUN")) > 0.6:
        return share(word, ("AV0", "AVP", "PRP", "VVG", "VBG", "CRD", "DT0", *FINITE_VERBS)) > 0.5
    return word != "last"


def _is_time(verb: str, after: list[Token]) -> bool:
    """As in "met her last year" and "hired her two years ago", but not "in her last year"."""
    words = [token.word for token in after[:4]]
    if words[0] in ("yesterday", "today", "tomorrow") or "ago" in words[2:3]:
        return True
    if words[1:2] == ["times"] and (words[0] in ("several", "many") or share(words[0], ("CRD",)) > 0.5):
        return True
    is_time = words[0] in ("last", "next", "several", "many") and not _TIMES.isdisjoint(words[1:2])
    return is_time and share(verb, ("PRP", "PRF")) < 0.5 and words[2:3] != ["of"]


def _is_title(after: list[Token], phrase_length: int) -> bool:
    """As in "made her Head of Sales" and "made her lead of the ward"."""
    is_followed_by_of = [token.word for token in after[phrase_length : phrase_length + 1]] == ["of"]
    return after[0].text.istitle() or is_followed_by_of


def _is_second_object(after: list[Token], phrase_length: int) -> bool:
    """As in "gave her more hours", but not "gave her team a rise" or "gave her notes to Sam"."""
    phrase = [token.word for token in after[:phrase_length]]
    rest = after[phrase_length:]
    if not _PEOPLE.isdisjoint(phrase) or phrase[0] in _USUALLY_GIVEN_AWAY or _has_article(rest):
        return False
    if phrase[0] in ("first", "last", "whole", "final") and phrase[1:2] != ["place"]:
        return False
    goes_to_somebody = len(rest) > 1 and rest[0].word == "to" and share(rest[1].word, BASE_VERBS) < 0.3
    return not goes_to_somebody or phrase[-1] == "access"


def _has_article(tokens: list[Token]) -> bool:
    return bool(tokens) and share(tokens[0].word, ("AT0", "DPS")) > 0.6
