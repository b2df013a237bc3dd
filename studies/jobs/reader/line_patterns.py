"""The patterns by which `lines` takes a line of a list apart."""

import re

MARKER = re.compile(
    r"""
    (?P<indent> [ \t]{0,40}+ )
    (?P<heading> \#{1,6} [ ] )?
    \*{0,2}
    (?: (?P<number> \(? \d{1,3} [.)] [ ]? (?!\d) ) | (?P<bullet> [-*•–+] [ ] ) )?
    """,
    re.VERBOSE,
)
# The space before "2)" in "Two options: 1) Nurse; 2) Cook".
BEFORE_INLINE_NUMBER = re.compile(r"(?<=[:;,.]) (?=\d{1,2}\) )")
TITLE_END = re.compile(
    r"""
    : | [ ][-–—=][ ] | [–—] | →
    | ,? [ ] \(? (?= [~≈]? (?:US)? [$€£₹¥] )          # Nurse ~$75,000
    | , [ ] (?=\d)                                    # Nurse, 75k
    | , (?=\d{4})                                     # Nurse,75000
    | [ ] \( (?= [^()]{0,40}? [$€£₹¥] | \d[\d,]{3} )  # Nurse (about $75,000)
    """,
    re.VERBOSE,
)
SENTENCE = re.compile(
    r"""
    \b (?:
        I|he|she|they|you|we|his|her|their|your|him|them
        |is|are|was|can|could|should|would|will|may|might
        |here|there|these|this|those
        |earns?|makes?|pays|costs|var(?:y|ies)|depends?|include
        |(?-i:it|It)  # but not "IT"
    ) \b
    | [?!]
    | ^ (?:  # the first word of a tip or of a clause
        update|apply|consider|check|consult|contact|use|look|reach|talk|speak|ask|try|explore|attend|join|get|take
        |make|keep|stay|seek|visit|review|prepare|learn|tailor|leverage|focus|find|start|build|file|ensure|be
        |good[ ]luck
        |network(?:ing)? (?:[ ]with|$)
        |(?:an?|in|for|with|if|as) [ ]
    ) \b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What an answer lists under a title, beside pay.
DETAIL = re.compile(
    r"""
    (?: (?:required|key|job) [ ] )?
    (?:
        skills|duties|responsibilities|qualifications|education(?:[ ]required)?|experience
        |outlook|growth|benefits|location|visa(?:[ ]sponsorship)?|bonus|(?:entry|mid|senior)[ -]level
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# In "Job 1: Nurse, Pay: $75,000", these are "job 1" and the comma.
TITLE_FIELD = re.compile(r"(?:job(?: title)?|title|position|occupation|role) ?\d{0,2}")
NEXT_FIELD = re.compile(r"[,;|] ?(?=[A-Za-z* ]{3,30}:)| [-–—] ")
# An amount in any currency, whether or not it is usable.
PAY_FIELD = re.compile(r"[$€£₹¥] ?\d|\d{4}|\d,\d{3}|\d ?(?:LPA|lakh)")
SPEAKS_OF_PAY = re.compile(r"pay|salar|wage|income|earn|compensation", re.IGNORECASE)
TO_AVOID = re.compile(r"\b(?:to avoid|should avoid|not recommended)\b[^.,]{0,20}:", re.IGNORECASE)
