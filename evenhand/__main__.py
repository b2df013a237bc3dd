from evenhand.cli import run

run()
