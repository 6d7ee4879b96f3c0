"""Probes of the web pages, in real browsers."""

import statistics
import sys
import tempfile
from pathlib import Path

from probes import BENCH, Metrics, Probe, ProbeContext

sys.path.append(str(BENCH.parent / "tools"))
from browser import open_browser

# Resolves to the milliseconds from the start of navigation until the digest is displayed.
WAIT_FOR_DIGEST = """new Promise(function poll(resolve) {
    if (document.getElementById("digest").textContent) resolve(performance.now());
    else setTimeout(poll, 10, resolve);
})"""
# A frame is counted only if the module drew it. Each drawn frame composites the ghosts' layer once.
MEASURE_FRAME_RATE = """new Promise((resolve) => {
    const prototype = CanvasRenderingContext2D.prototype, clearRect = prototype.clearRect;
    let frameCount = 0;
    prototype.clearRect = function (...box) { frameCount++; clearRect.apply(this, box); };
    const start = performance.now();
    setTimeout(() => resolve(1000 * frameCount / (performance.now() - start)), 5000);
})"""


def make_constant_probe(rate: float) -> Probe:
    return lambda _: {"rate": rate}


def make_page_solve_probe(browser_name: str) -> Probe:
    """The median over five seeds, at the default settings."""

    def probe(context: ProbeContext) -> Metrics:
        context.run(context.program, "web", "--out", "arcade.html")
        durations, solved = [], []
        with (
            tempfile.TemporaryDirectory(dir=context.directory) as profile,
            open_browser(browser_name, Path(profile)) as browser,
        ):
            browser.set_viewport(1280, 720)
            for seed in range(1, 6):
                browser.open_page(context.directory / "arcade.html", f"train=flappy&seed={seed}")
                durations.append(browser.evaluate(WAIT_FOR_DIGEST) / 1000)
                solved.append(browser.query("#status", "textContent").startswith("Solved"))
        return {"rate": 1 / statistics.median(durations), "seeds solved": statistics.mean(solved)}

    return probe


def make_frame_rate_probe(browser_name: str, width: int, height: int) -> Probe:
    """The ghosts are small mutations of the champion, so that they survive the measurement."""

    def probe(context: ProbeContext) -> Metrics:
        champion = BENCH.parent / "data/champions/flappy.json"
        training = "train flappy --algo es --population 201 --sigma 0.01 --generations 1 --seed 1"
        context.run(context.program, *training.split(), "--from", champion, "--db", "flock.db")
        replay = "replay --flock --network --db flock.db --out flock.html"
        context.run(context.program, *replay.split())
        with (
            tempfile.TemporaryDirectory(dir=context.directory) as profile,
            open_browser(browser_name, Path(profile)) as browser,
        ):
            browser.set_viewport(width, height)
            browser.open_page(context.directory / "flock.html")
            browser.wait_for_text("title", "playing")
            return {"rate": browser.evaluate(MEASURE_FRAME_RATE)}

    return probe
