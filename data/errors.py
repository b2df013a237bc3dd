import re


class UserError(Exception):
    """A mistake that the user can mend. Its message names the cause and is shown without a traceback."""

    def for_page(self) -> str:
        """Without the sentences that name a flag of the command line: a page has its own controls for those."""
        return " ".join(
            sentence
            for sentence in re.split(r"(?<=\.) (?=[A-Z])", str(self))
            if not re.search(r"[ `]--(?:map|fold|model|sheet|study)\b", sentence)
        )
