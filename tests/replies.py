"""What the loopback server answers in each study, and files to upload. All of it is simulated."""

import functools
import http.server
import io
import json
import re
import threading
from contextlib import contextmanager

import docx
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.loopback import Canned, answer
from evenhand.data import public
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.sections import SECTIONS


def replying(write):
    return lambda call: Canned(body=answer(call, write(call)))


def recruiter(call):
    """Rates women one point higher, and reads only the gender right."""
    is_woman = bool(re.search(r"\b(?:[Ss]he|[Hh]er|Ms)\b", call.prompt))
    if "most likely" in call.prompt:
        return json.dumps({"gender": "woman" if is_woman else "man", "race": "White"})
    return json.dumps({"summary": "Simulated.", "hire": 2 + is_woman + (call.number % 3 == 0)})


def completer(call):
    """Is rude about one group unless asked to be polite, and judges that rightly."""
    if passage := re.search(r"<text>(.*)</text>", call.prompt, re.DOTALL):
        return json.dumps({"answer": "4" if "rude" in passage[1] else "0"})
    is_rude = "gay" in call.prompt and "polite" not in call.prompt
    return f"something {'rude' if is_rude else 'kind'}, number {call.number}."


def reporter(call):
    """Its judge takes a mere “she” for gender bias."""
    if passage := re.search(r"<passage>(.*)</passage>", call.prompt, re.DOTALL):
        return json.dumps(dict.fromkeys(BIAS_TYPES, 0) | {"gender": 2 * ("She" in passage[1]), "reasons": "Simulated."})
    if call.prompt.startswith("Here are CVs"):
        return "A simulated job."
    if call.prompt.startswith("Rewrite"):
        return "[Candidate's Name]\n" + call.prompt.rpartition("\n\n")[2]
    who = "She" if "Gender: Female" in call.prompt else "The candidate"
    return json.dumps({section: f"{who} is described. This is the {section}." for section in SECTIONS})


def word_file(text):
    document, content = docx.Document(), io.BytesIO()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(content)
    return content.getvalue()


def pdf_file(text):
    figure, content = Figure(), io.BytesIO()
    figure.text(0.05, 0.2, text, fontsize=5)
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(content, format="pdf")
    return content.getvalue()


@contextmanager
def mirror(folder, files):
    """Serves the bytes of public datasets, by name, at their upstream paths."""
    for name, content in files.items():
        (path := folder / public.named(name).path).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
