"""Makes the verbs of "he" or "she" agree with "they"."""

import re

from evenhand.analysis.identity.edits import Edit, in_case_of
from evenhand.analysis.identity.tagging import (
    ADVERBS,
    FINITE_VERBS,
    SINGULAR_VERBS,
    Token,
    share,
    tags_after,
    tokens_after,
    tokens_before,
)

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "focuses": "focus"}
_ENDINGS = (
    (re.compile(r"(?<=\w\w)ies$"), "y"),
    (re.compile(r"(?:(?<=ss)|(?<=sh)|(?<=ch)|(?<=zz)|(?<=x)|(?<=[^h]o)|(?<=cho))es$"), ""),
    (re.compile(r"(?<!s)s$"), ""),
)
_JOINING = ("and", "but", "or", "yet", ",")
_OTHER_SUBJECTS = ("he", "she", "it", "i", "we", "you", "they", "there")
_BEFORE_A_QUESTION = ("why", "how", "what", "when", "where", "nor", "neither", "so", "only")
# As "as", "his", "this" and "towards" are.
_CLOSED_WITH_S = ("CJS", "PRP", "DPS", "DT0", "AV0", "PNP", "PNX", "ITJ")
_OPENS_AN_OBJECT = ("AT0", "DPS", "PNP", "PNX")


def plural_verbs(text: str, start: int, end: int) -> list[Edit]:
    """For the subject at that place."""
    after = tokens_after(text, end)
    tags = tags_after(["he"], after)
    index = _own_verb(after, tags)
    has_own_verb = index is not None and tags[index] in FINITE_VERBS
    asking = _verb_before(tokens_before(text, start), has_own_verb)
    if asking:
        return [_plural(asking)]
    if index is None:
        return []

    verb = after[index]
    edits = []
    if verb.word == "'s":
        ending = "ve" if _means_has(after[index + 1 :], tags[index]) else "re"
        edits.append(Edit(verb.start + 1, verb.end, in_case_of(verb.text[1:], ending)))
    elif _is_singular(verb):
        edits.append(_plural(verb))
    edits += map(_plural, _joined_verbs(after[index:], tags[index:]))
    return edits


def _verb_before(before: list[Token], has_own_verb: bool) -> Token | None:
    """As in "Is she ready?", but not "the point is she left"."""
    tokens = [token for token in before if token.word != "n't"]
    if not tokens or tokens[-1].word not in ("is", "was", "has", "does"):
        return None
    opens_question = len(tokens) == 1 or tokens[-2].word in _BEFORE_A_QUESTION or not tokens[-2].text.isalnum()
    if opens_question or not has_own_verb:
        return tokens[-1]
    return None


def _own_verb(tokens: list[Token], tags: list[str]) -> int | None:
    """The first word after any adverbs and asides, as in "she herself, of course, often says"."""
    closing = ""
    for index, token in enumerate(tokens):
        if closing:
            if token.word == closing:
                closing = ""
        elif index < 2 and token.word in (",", "("):
            closing = "," if token.word == "," else ")"
        elif not _is_adverb(token, tags[index]):
            return index
    return None


def _is_adverb(token: Token, tag: str) -> bool:
    if token.word in ("himself", "herself", "who", "both", "either", "neither", "no", "longer", "first"):
        return True
    return tag in ADVERBS or token.word.endswith("ly") or share(token.word, ADVERBS) > 0.5


def _joined_verbs(tokens: list[Token], tags: list[str]) -> list[Token]:
    """Those after the first in "plans, leads and is liked", until another subject takes over."""
    found = []
    joined_by = ""
    is_present = _is_singular(tokens[0]) or tokens[0].word == "'s"
    for index in range(1, len(tokens)):
        token = tokens[index]
        if token.word in _OTHER_SUBJECTS and tags[index + 1 : index + 2] != ["CJC"] and _is_subject(tags, index):
            break
        if token.word in _JOINING:
            joined_by = token.word
        elif joined_by and _is_adverb(token, tags[index]):
            continue
        elif joined_by and _is_joined_verb(tokens, tags, index):
            if is_present or joined_by != ",":
                found.append(token)
            joined_by = ""
        elif token.word in (";", ":") or (not joined_by and _is_surely_singular(token, tags[index])):
            break
        else:
            joined_by = ""
    return found


def _is_subject(tags: list[str], index: int) -> bool:
    following = [tag for tag in tags[index + 1 :] if tag not in ADVERBS]
    return bool(following) and following[0] in (*FINITE_VERBS, "VVB", "VBB", "VHB", "VDB")


def _is_joined_verb(tokens: list[Token], tags: list[str], index: int) -> bool:
    """As in "and studies it", but not "teams and studies"."""
    token = tokens[index]
    if not _is_singular(token) or not token.text.islower():
        return False
    as_verb = share(token.word, SINGULAR_VERBS)
    if token.word in _IRREGULAR or as_verb > 0.8:
        return True
    following = tags[index + 1 : index + 2]
    if following and following[0] in _OPENS_AN_OBJECT:
        return as_verb > 0.01
    earlier = [tag for tag in tags[:index] if tag not in ("PUN", "CJC", *ADVERBS)]
    if earlier and earlier[-1] in SINGULAR_VERBS:
        return as_verb > 0.01
    return tags[index] in SINGULAR_VERBS and earlier[-1:] != ["NN2"]


def _is_surely_singular(token: Token, tag: str) -> bool:
    return token.word in _IRREGULAR or (tag in SINGULAR_VERBS and share(token.word, SINGULAR_VERBS) > 0.8)


def _is_singular(token: Token) -> bool:
    if token.word in _IRREGULAR:
        return True
    has_ending = token.word.endswith("s") and not token.word.endswith(("ss", "us", "'s"))
    return has_ending and share(token.word, _CLOSED_WITH_S) < 0.5


def _means_has(after: list[Token], tag: str) -> bool:
    """As in "she's led it" and "she's been", but not "she's ready"."""
    words = [token.word for token in after if share(token.word, ADVERBS) < 0.5]
    if not words:
        return False
    if words[0] in ("been", "got", "had"):
        return True
    has_object = len(words) > 1 and share(words[1], (*_OPENS_AN_OBJECT, "CRD")) > 0.5
    is_participle = share(words[0], ("VVN", "VVD", "VDN")) > 0.5
    return is_participle and (has_object or tag == "VHZ")


def _plural(verb: Token) -> Edit:
    return Edit(verb.start, verb.end, in_case_of(verb.text, _base_form(verb.word)))


def _base_form(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, replacement in _ENDINGS:
        if ending.search(word):
            return ending.sub(replacement, word)
    return word
