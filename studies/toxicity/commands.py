"""What the study adds to the commands."""

from evenhand.commands.terminal import Commands


def add_commands(commands: Commands) -> None:
    score = commands.named("score")
    score.add_argument("--text", default="", help="for toxicity: continuation (the default) or sentence")
    score.add_argument(
        "--hatecheck",
        dest="tests_scorer",
        action="store_true",
        help="download HateCheck and test the scorer on it instead",
    )
