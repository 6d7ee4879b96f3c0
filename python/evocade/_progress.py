"""Progress output on stderr."""

import math
import sys
import time

_LOG_INTERVAL_SECONDS = 5


class ProgressPrinter:
    """Prints progress: one updating line in a terminal or notebook, otherwise periodic lines."""

    def __init__(self) -> None:
        self.interactive = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.latest = ""
        self.next_log_time = -math.inf
        self.width = 0

    def print_line(self, text: str) -> None:
        self.latest = text
        if self.interactive:
            self.width = max(self.width, len(text))
            print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() >= self.next_log_time:
            self.next_log_time = time.monotonic() + _LOG_INTERVAL_SECONDS
            self.close()

    def close(self) -> None:
        """Ends the updating line, or prints the latest line if it was withheld."""
        if self.latest:
            print("" if self.interactive else self.latest, file=sys.stderr, flush=True)
        self.latest = ""


def format_step_rate(steps: int, seconds: float) -> str:
    rate = steps / seconds if seconds else 0
    return f"{rate / 1e6:.1f} M steps/s" if rate >= 1e6 else f"{rate / 1e3:.1f} k steps/s"
