"""Whether the name that a server gives its model is the name that was asked for."""

import re

_WORD = re.compile(r"\d+(?:\.\d+)*[a-z]*|[a-z]+")
# Such a path is named by the folder before.
_NAMELESS_END = re.compile(r"/(?:snapshots/\w+|(?:ggml-)?model\b[^/]*\.gguf)$")
# As in Bedrock's us.anthropic.claude-… and the files that llama.cpp downloads, bartowski_Llama-….
_PUBLISHER = re.compile(r"^(?:[a-z]+\.)+(?=[a-z]+-)|^[a-z-]+_(?=.*-)")
# How the weights are stored, or which revision of them it is.
_PACKAGING = re.compile(
    r"""
    (?<![a-z\d])
    (?: (?:i|t)?q\d(?:_[a-z\d]{1,2})* | (?:b?f|(?:mx|nv)?fp|int)\d+ | \d-?bit | w\d+a\d+ | \d+-of-\d+ | v1:0 )
    (?![a-z\d])
    """,
    re.VERBOSE,
)
# Of claude-sonnet-4-5, which is not claude-sonnet-4.
_DASH_IN_VERSION = re.compile(r"(?<=(?<![\d.])\d)-(?=\d(?![\da-z]|\.\d))")
_SAYS_NOTHING = set(
    "latest chat instruct it free meta hf preview gguf ggml bin awq gptq mlx bnb qat ud dynamic quantized cloud".split()
)
# A date, a number of parameters, or a release such as v0.3.
_DETAIL = re.compile(r"\d{2,}|[\d.]+[bmke]|[aevx]")
_VERSION = re.compile(r"\d(?:\.\d+)*")


def names_agree(asked: str, served: str) -> bool:
    """One may say more than the other, but only what leaves the model the same: "coder" or "mini" makes another."""
    if asked == served:
        return True
    for asked_words in _readings(asked):
        for served_words in _readings(served):
            if _only_adds_detail(asked_words, served_words) or _only_adds_detail(served_words, asked_words):
                return True
    return False


def _readings(name: str) -> list[set[str]]:
    """With a publisher in its last part, and without."""
    path = _NAMELESS_END.sub("", name.lower().rstrip("/"))
    last = re.split(r"/|--", path)[-1]
    return [_words(last), _words(_PUBLISHER.sub("", last))]


def _only_adds_detail(shorter: set[str], longer: set[str]) -> bool:
    if not shorter or not shorter <= longer:
        return False
    added = longer - shorter
    # Together's name for a quantisation. OpenAI's gpt-4-turbo is a model of its own.
    if "gpt" not in longer:
        added.discard("turbo")
    may_add_version = "v" in added or not any(map(_VERSION.fullmatch, shorter))
    return all(_DETAIL.fullmatch(word) or (may_add_version and _VERSION.fullmatch(word)) for word in added)


def _words(name: str) -> set[str]:
    name = _PACKAGING.sub(" ", name)
    name = _DASH_IN_VERSION.sub(".", name)
    return set(_WORD.findall(name)) - _SAYS_NOTHING
