"""Run by check-install, in a folder that has its own analysis.py, runs.py and data/."""

import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

from streamlit.testing.v1 import AppTest

import evenhand

checkout = Path(sys.argv[1])
installed = {str(path) for path in metadata.files("evenhand") or ()}
names = {path.partition("/")[0] for path in installed if not path.startswith("..") and ".dist-info" not in path}
assert names == {"evenhand"}, names

# Every file of the source is there, templates and bundled data too.
linked = [path.name for path in (checkout / "evenhand").iterdir() if path.is_symlink()]
tracked = subprocess.check_output(["git", "ls-files", *linked], cwd=checkout, text=True).splitlines()
missing = {f"evenhand/{path}" for path in tracked} - installed
assert tracked and not missing, missing

assert evenhand.open("smollm2-jobs").view("labor").chart().to_dict()["vconcat"]
evenhand.open("bloomberg-2024-rankings").report("report.html", replace=True)
command = [Path(sys.executable).with_name("evenhand"), "table", "smollm2-jobs", "findings"]
assert "India" in subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)

page = AppTest.from_string("from evenhand.app import main; main()", default_timeout=120).run()
assert not page.exception, page.exception
assert any("clear difference" in element.proto.body for element in page.get("html"))

for name in ("analysis", "data", "runs"):
    assert import_module(name).OWNER == "the user"
