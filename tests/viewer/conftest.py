"""Fixtures that run the program under Xvfb and send it key and mouse events with xdotool."""

import os
import subprocess
import time

import pytest
from PIL import ImageGrab

TIMEOUT_SECONDS = 120


def wait_until(poll, describe_condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := poll()):
        assert time.monotonic() < deadline, f"timed out waiting for {describe_condition()}"
        time.sleep(0.02)
    return result


class Window:
    """Coordinates are in viewport units; `width` is the viewport's width in those units."""

    def __init__(self, process, display, width):
        self.process, self.display, self.width = process, display, width
        search = ("search", "--onlyvisible", "--name", " - Evocade$")
        self.id = wait_until(lambda: self.run_xdotool(*search), lambda: "a window").split()[0]
        self.run_xdotool("windowfocus", "--sync", self.id)

    def run_xdotool(self, *args):
        assert self.process.poll() is None, self.process.communicate()
        return self.run_on_display("xdotool", *args).decode().strip()

    def run_on_display(self, *command):
        env = os.environ | {"DISPLAY": self.display}
        return subprocess.run(list(map(str, command)), env=env, capture_output=True).stdout

    def get_title(self):
        return self.run_xdotool("getwindowname", self.id)

    def wait_for_title(self, expected_text, on_retry=lambda: None):
        """Returns the title once it contains `expected_text`, calling `on_retry` until then."""

        def poll():
            title = self.get_title()
            return title if expected_text in title else on_retry()

        return wait_until(poll, lambda: f"{expected_text!r} in {self.get_title()!r}")

    def wait_until(self, poll):
        return wait_until(poll, self.get_title)

    def press_keys(self, *keys):
        self.run_xdotool("key", *keys)

    def get_geometry(self):
        fields = self.run_xdotool("getwindowgeometry", "--shell", self.id).split()
        values = dict(field.split("=") for field in fields)
        return [int(values[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")]

    def get_size(self):
        return self.get_geometry()[2:]

    def move_pointer(self, x, y, *next_command):
        scale = self.get_size()[0] / self.width
        self.run_xdotool(
            "mousemove", "--window", self.id, round(x * scale), round(y * scale), *next_command
        )

    def click(self, x, y):
        self.move_pointer(x, y, "click", 1)

    def capture_image(self):
        x, y, width, height = self.get_geometry()
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display)

    def quit(self):
        self.run_on_display("xdotool", "key", "q")
        stdout, stderr = self.process.communicate(timeout=TIMEOUT_SECONDS)
        assert self.process.returncode == 0, stderr
        return stdout


@pytest.fixture(scope="session")
def display():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    command += ["-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield ":" + server.stdout.readline().decode().strip()
        server.terminate()


@pytest.fixture
def launch_window(evocade, display, root):
    """Starts the program on the display, and returns its window."""
    processes = []

    def start(*args, width=288, env=None):
        # These two hints keep SDL from rendering through slow OpenGL emulation.
        variables = {"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"}
        variables["LSAN_OPTIONS"] = f"suppressions={root}/tests/viewer/leaks.supp"
        variables |= {"DISPLAY": display, "SDL_AUDIODRIVER": "dummy"} | (env or {})
        processes.append(evocade.start(*args, env=variables))
        return Window(processes[-1], display, width)

    yield start
    for process in processes:
        process.kill()
        process.communicate()
