"""The README's commands and code run as printed."""

import shlex
import sys

from PIL import Image


def test_readme_commands_run(shell, code_blocks, evocade, tmp_path):
    shell(code_blocks("README.md", "sh")[1])
    assert evocade.json("runs", 1)["solved"]
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert [Image.open(path).n_frames > 1 for path in tmp_path.glob("*.gif")] == [True, True]


def test_readme_python_runs(shell, build, code_blocks, evocade):
    code = code_blocks("README.md", "python")[0]
    shell(shlex.join([sys.executable, "-c", code]), PYTHONPATH=str(build / "python"))
    assert evocade.json("runs", 1)["solved"]
