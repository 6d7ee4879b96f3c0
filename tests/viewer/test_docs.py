"""Runs the commands in watching.md."""

import shlex

import pytest


def run_commands(blocks, evocade, launch_window):
    for _, *args in map(shlex.split, "".join(blocks).splitlines()):
        if "--watch" in args:
            window = launch_window(*args)
            window.wait_for_title(" of ")
            window.quit()
        elif args[0] in ("play", "replay") and "--out" not in args:
            launch_window(*args).quit()
        else:
            evocade(*args)


def test_documentation_images_are_under_3_mb(root):
    sizes = {path.name: path.stat().st_size for path in (root / "docs" / "images").iterdir()}
    assert {"flock.gif", "replay.gif"} <= set(sizes)
    assert sum(sizes.values()) < 3_000_000


@pytest.mark.slow
def test_watching_page_commands_succeed(code_blocks, evocade, launch_window):
    run_commands(code_blocks("docs/watching.md", "sh"), evocade, launch_window)
