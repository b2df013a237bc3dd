"""How much an account's batch queue takes. No API tells, so it is learnt from the batches that are turned away."""

import math
import re

from evenhand.runs.grid import ModelRequest
from evenhand.runs.prices import bytes_sent

_FULL = re.compile(r"token_limit_exceeded|enqueued|request_too_large|HTTP 413", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"limit(?::| of| is) *(\d[\d,]*)", re.IGNORECASE)
# English has about four. With three, a batch that seems to fit nearly always does.
_BYTES_A_TOKEN = 3
_WRAPPING_TOKENS = 10
_MOST_REFUSALS_IN_A_ROW = 6


def says_queue_is_full(error: str) -> bool:
    return bool(_FULL.search(error))


def queued_tokens(request: ModelRequest) -> int:
    return bytes_sent(request) // _BYTES_A_TOKEN + _WRAPPING_TOKENS


class QueueLimit:
    """One model's."""

    def __init__(self) -> None:
        self.tokens = math.inf
        """For all the batches that are out at once."""
        self.refusals_in_a_row = 0

    @property
    def stays_full(self) -> bool:
        return self.refusals_in_a_row >= _MOST_REFUSALS_IN_A_ROW

    def shrink(self, error: str, tokens_sent: float) -> None:
        """To the limit that the error states. If that was kept to, other batches take up room, and half is tried."""
        self.refusals_in_a_row += 1
        stated = _STATED_LIMIT.search(error)
        limit = int(stated[1].replace(",", "")) if stated else math.inf
        if limit < tokens_sent:
            self.tokens = min(self.tokens, limit)
        else:
            self.tokens = min(self.tokens, tokens_sent / 2)
