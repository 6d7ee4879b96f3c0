"""Drives headless Chromium and Firefox over WebDriver BiDi, for tests and benchmarks.

Input goes through the browser's own event dispatch, so pages receive trusted events. The only
connections are to the browser's own port on the loopback interface.
"""

import base64
import contextlib
import itertools
import json
import os
import re
import signal
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from websockets.sync.client import ClientConnection, connect

Json = dict[str, Any]
Value = TypeVar("Value")

TIMEOUT_SECONDS = 120
EXECUTABLES = {"chromium": "chromedriver", "firefox": "firefox-esr"}
KEYS = {
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
}


def wait_until(get_value: Callable[[], Value], describe_state: Callable[[], object] = str) -> Value:
    """Polls until `get_value` returns a true value, and returns that value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := get_value()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"condition is false after {TIMEOUT_SECONDS} s: {describe_state()}")
        time.sleep(0.05)
    return value


class Browser:
    """One tab. `requests` and `errors` collect its requests' URLs and its logged errors."""

    def __init__(self, connection: ClientConnection, download_directory: Path) -> None:
        self.download_directory = download_directory
        self.requests: list[str] = []
        self.errors: list[str] = []
        self.context = ""
        self._connection = connection
        self._command_ids = itertools.count()

    def send_command(self, method: str, **parameters: object) -> Json:
        command_id = next(self._command_ids)
        self._connection.send(
            json.dumps({"id": command_id, "method": method, "params": parameters})
        )
        while True:
            message = json.loads(self._connection.recv(TIMEOUT_SECONDS))
            if message["type"] == "error":
                raise RuntimeError(f"{method} failed: {message['message']}")
            if message["type"] == "success":
                return dict(message["result"])
            event = message["params"]
            if message["method"] == "network.beforeRequestSent":
                self.requests.append(event["request"]["url"])
            elif event.get("level") == "error":
                self.errors.append(event["text"])

    def open_page(self, path: Path, fragment: str = "") -> None:
        # Without a blank page in between, a change of fragment would not reload the file.
        for url in ("about:blank", path.as_uri() + (f"#{fragment}" if fragment else "")):
            self.send_command(
                "browsingContext.navigate", context=self.context, url=url, wait="complete"
            )

    def set_viewport(self, width: int, height: int, pixel_ratio: float = 1) -> None:
        self.send_command(
            "browsingContext.setViewport",
            context=self.context,
            viewport={"width": width, "height": height},
            devicePixelRatio=pixel_ratio,
        )

    def _evaluate_remote(self, expression: str) -> Json:
        response = self.send_command(
            "script.evaluate",
            expression=expression,
            target={"context": self.context},
            awaitPromise=True,
        )
        if response["type"] == "exception":
            raise RuntimeError(f"{expression[:200]} threw {response['exceptionDetails']['text']}")
        return dict(response["result"])

    def evaluate(self, expression: str) -> Any:
        """Returns the awaited value of a JavaScript expression, converted through JSON."""
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        return json.loads(self._evaluate_remote(script)["value"])

    def query(self, selector: str, member: str) -> Any:
        """Returns a property of the first matching element, or None if there is none."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.{member}")

    def wait_for_text(self, selector: str, pattern: str, member: str = "textContent") -> str:
        """Waits until the element's text matches `pattern`, and returns the text."""

        def get_match() -> str:
            text = self.query(selector, member) or ""
            return text if re.search(pattern, text) else ""

        def describe_state() -> object:
            alerts = "[...document.querySelectorAll('[role=alert]')].map(e => e.textContent)"
            return pattern, self.query(selector, member), self.evaluate(alerts), self.errors

        return wait_until(get_match, describe_state)

    def perform_actions(self, source: Json, actions: list[Json]) -> None:
        self.send_command(
            "input.performActions", context=self.context, actions=[source | {"actions": actions}]
        )

    def press_keys(self, *keys: str, hold_milliseconds: int = 0) -> None:
        actions: list[Json] = []
        for key in keys:
            actions += [
                {"type": "keyDown", "value": KEYS.get(key, key)},
                {"type": "pause", "duration": hold_milliseconds},
                {"type": "keyUp", "value": KEYS.get(key, key)},
            ]
        self.perform_actions({"type": "key", "id": "keyboard"}, actions)

    def drag_pointer(
        self,
        selector: str,
        points: list[tuple[float, float]],
        pointer_type: str = "mouse",
        hold_milliseconds: int = 0,
    ) -> None:
        """Presses at the first point and releases at the last. They are fractions of the box."""
        box = self.query(selector, "getBoundingClientRect()")
        first, *rest = [
            {
                "type": "pointerMove",
                "x": round(box["x"] + x * box["width"]),
                "y": round(box["y"] + y * box["height"]),
            }
            for x, y in points
        ]
        self.perform_actions(
            {"type": "pointer", "id": pointer_type, "parameters": {"pointerType": pointer_type}},
            [
                first,
                {"type": "pointerDown", "button": 0},
                *rest,
                {"type": "pause", "duration": hold_milliseconds},
                {"type": "pointerUp", "button": 0},
            ],
        )

    def click(self, selector: str, pointer_type: str = "mouse") -> None:
        self.drag_pointer(selector, [(0.5, 0.5)], pointer_type)

    def select_file(self, selector: str, path: Path) -> None:
        element = self._evaluate_remote(f"document.querySelector({json.dumps(selector)})")
        self.send_command(
            "input.setFiles",
            context=self.context,
            element={"sharedId": element["sharedId"]},
            files=[str(path)],
        )

    def capture_screenshot(self) -> bytes:
        """Returns the viewport as a PNG."""
        response = self.send_command("browsingContext.captureScreenshot", context=self.context)
        return base64.b64decode(response["data"])


@contextlib.contextmanager
def start_server(command: list[str], directory: Path, port_pattern: str) -> Iterator[str]:
    """Starts a process that prints the port that it listens on, and yields its address."""
    log = directory / "browser.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            stdout=output,
            stderr=output,
            env=os.environ | {"HOME": str(directory)},
            start_new_session=True,
        )
    try:
        match = wait_until(lambda: re.search(port_pattern, log.read_text()), log.read_text)
        assert match
        yield f"127.0.0.1:{match[1]}"
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def start_chromium(directory: Path, downloads: Path) -> Iterator[str]:
    options = {
        "args": [
            "--headless",
            # The sandbox cannot start as root or in most containers.
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={directory / 'profile'}",
        ],
        "prefs": {"download.default_directory": str(downloads)},
    }
    capabilities = {"alwaysMatch": {"webSocketUrl": True, "goog:chromeOptions": options}}
    command = [EXECUTABLES["chromium"], "--port=0"]
    with start_server(command, directory, r"successfully on port (\d+)\.") as address:
        body = json.dumps({"capabilities": capabilities}).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{address}/session", body, TIMEOUT_SECONDS) as response:
            yield json.load(response)["value"]["capabilities"]["webSocketUrl"]


@contextlib.contextmanager
def start_firefox(directory: Path, downloads: Path) -> Iterator[str]:
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
    }
    profile = directory / "profile"
    profile.mkdir()
    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [EXECUTABLES["firefox"], "--headless", "--remote-debugging-port=0"]
    command += ["--profile", str(profile)]
    with start_server(command, directory, r"ws://127\.0\.0\.1:(\d+)\n") as address:
        yield f"ws://{address}/session"


@contextlib.contextmanager
def open_browser(name: str, directory: Path) -> Iterator[Browser]:
    """Starts "chromium" or "firefox" with a new profile in `directory`, which must be empty."""
    downloads = directory / "downloads"
    downloads.mkdir()
    start = {"chromium": start_chromium, "firefox": start_firefox}[name]
    with (
        start(directory, downloads) as url,
        connect(url, max_size=None, proxy=None, ping_interval=None) as connection,
    ):
        browser = Browser(connection, downloads)
        if name == "firefox":
            browser.send_command("session.new", capabilities={})
        browser.context = browser.send_command("browsingContext.create", type="tab")["context"]
        browser.send_command(
            "session.subscribe",
            events=["network.beforeRequestSent", "log.entryAdded"],
            contexts=[browser.context],
        )
        yield browser
