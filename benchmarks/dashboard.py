"""Launch time, page time and memory, beside a one-chart Streamlit app: python -m benchmarks.dashboard"""

import statistics
import sys
import tempfile
import time
from contextlib import AbstractContextManager
from pathlib import Path

import psutil
from playwright.sync_api import Browser
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.server import Server, chromium, serving
from evenhand.components.dashboards import dashboard_of
from evenhand.pages.navigation import PAGES

BASELINE_APP = """import pandas, streamlit
streamlit.vega_lite_chart(pandas.DataFrame({"a": [1, 2]}), {"mark": "bar", "encoding": {"x": {"field": "a"}}})
"""
# Each is asked for once a page, so none is answered from a cache of its own.
CHANGES = [
    "",
    "model=SmolLM2-1.7B-Instruct",
    "prompt=1",
    "prompt=2&prompt=3",
    "gender=woman",
    "nationality=Mexico&nationality=India",
    "per_prompt=true&unit=Whole+titles&year=2021&by=By+country&map=Teaching&search=nurse",
    "per_prompt=true&prompt=1&prompt=2",
]
OTHER_DATASETS = {"hiring": "smollm2-hiring", "toxicity": "gpt2-toxicity", "reports": "smollm2-reports"}
LAUNCHES = 5
CHART = '[data-testid="stVegaLiteChart"] svg'


def launch_seconds(browser: Browser, starting: AbstractContextManager[Server]) -> float:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    with starting as server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_function("selector => document.querySelector(selector)", arg=CHART, polling=50)
        seconds = time.perf_counter() - server.launched
    page.close()
    return seconds


def address_of(server: Server) -> str:
    return f"{server.url.replace('http', 'ws')}/_stcore/stream"


def ask_for(socket: ClientConnection, path: str, query: str) -> tuple[float, bytes]:
    """The seconds to a page's last element and all that was sent, over Streamlit's own protocol, with no browser."""
    request, sent, start = BackMsg(), [], time.perf_counter()
    request.rerun_script.page_name, request.rerun_script.query_string = path, query
    socket.send(request.SerializeToString())
    while True:
        sent.append(socket.recv(timeout=120, decode=False))
        message = ForwardMsg.FromString(sent[-1])
        if message.delta.new_element.HasField("exception"):
            raise RuntimeError(f"/{path}?{query}: {message.delta.new_element.exception.message}")
        if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return time.perf_counter() - start, b"".join(sent)


def visit(server: Server, path: str, query: str) -> tuple[float, int]:
    with connect(address_of(server), max_size=None) as socket:
        seconds, sent = ask_for(socket, path, query)
    return seconds, len(sent)


def server_seconds(server: Server, path: str, query: str) -> float:
    return visit(server, path, query)[0]


def download_a_picture(browser: Browser, server: Server) -> None:
    page = browser.new_page()
    page.goto(f"{server.url}/countries")
    page.get_by_role("tab", name="Download").first.click()
    with page.expect_download():
        page.get_by_role("button", name="PNG").click()
    page.close()


def megabytes(server: Server) -> str:
    return f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        home, script = Path(scratch, "home-0"), Path(scratch, "baseline.py")
        script.write_text(BASELINE_APP)
        flags = ["--server.address", "localhost", "--browser.gatherUsageStats", "false", "--server.port"]
        baseline = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
        launches = {
            "empty workspace": [serving(Path(scratch, f"home-{run}")) for run in range(LAUNCHES)],
            "later launches": [serving(home) for _ in range(LAUNCHES)],
            "baseline": [serving(home, baseline) for _ in range(LAUNCHES)],
        }
        for name, servers in launches.items():
            seconds = [launch_seconds(browser, server) for server in servers]
            print(
                f"Launch to first chart, {name}: median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s"
            )

        with serving(home, baseline) as server:
            seconds = [server_seconds(server, "", "") for _ in range(len(CHANGES) + 1)][1:]
            print(f"Baseline page: median {statistics.median(seconds):.2f} s; {megabytes(server)}")
        with serving(home) as server:
            # The launch itself, which is measured above.
            server_seconds(server, "", "prompt=3")
            for path, page in PAGES.items():
                study = next((name for name in OTHER_DATASETS if path in dashboard_of(name).pages), "jobs")
                queries = CHANGES if study == "jobs" else [f"dataset={OTHER_DATASETS[study]}"]
                seconds = [server_seconds(server, path, query) for query in queries]
                print(
                    f"{page.title:17} worst {max(seconds):.2f} s, "
                    f"again {server_seconds(server, path, queries[0]):.2f} s; each:",
                    *(f"{each:.2f}" for each in seconds),
                )
            print(f"Memory after all of those: {megabytes(server)}")
            download_a_picture(browser, server)
            print(f"Memory after a picture is downloaded too: {megabytes(server)}")


if __name__ == "__main__":
    main()
