"""Signs that a text which was read as Windows-1252 has another encoding. Such a text must not go into a prompt."""

import re

# What a Western name holds. Several of these bytes are consonants in Central Europe, so their neighbours count.
_WESTERN_NAME = re.compile(
    r"""(?:
        [\x00-\x7f\xa0áâäéëíîóôöúüßÁÂÄÇÉÍÓÖÚÜ]
        | (?<=\w) ç
        | (?<=\b[ODNLdl]) ’                             # O’Neil, but not Sof’a
        | ñ (?=[aeiouáéíóú])                            # Muñoz, but not Kamiñski
        | [ãõ] (?=[oe])                                 # João, but not Tãnase
        | (?<![aeiou]) [èê] (?=[b-df-hj-np-tv-z]+[eêé]|s\b)   # Hélène, but not Kuèera
        | (?<![aeiou]) [øåæØÅ] (?=[b-df-hj-np-tv-z])      # Søren, but not Dvoøák
        | (?<=[ao]) ï (?=[b-df-hj-np-tv-z])             # Anaïs, but not Naïa
    )*""",
    re.VERBOSE,
)
# Prose has dashes, quotes and symbols of its own, so only what no word could hold counts.
_GARBLED_WORD = re.compile(r"\w*(?:[a-z][ŽŠŒŸ‡ˆ‰Õ]|[a-z][³¹¿¾][^\W\d]|£[a-z]{3}|[À-ÿ]{5})\w*")


def is_doubtful_name(name: str) -> bool:
    return not _WESTERN_NAME.fullmatch(name)


def garbled_word(text: str) -> str:
    """The first, if there is one."""
    match = _GARBLED_WORD.search(text)
    return match[0] if match else ""
