"""The tutorial's commands run as printed."""

import csv
import os

import pytest
from PIL import Image


@pytest.mark.docs
@pytest.mark.slow
@pytest.mark.unsanitized
def test_the_tutorial(code_blocks, evocade, check_generated_tables, root, shell):
    printed = [shell(block) for block in code_blocks("docs/tutorial.md", "sh")]
    tables = printed[1][printed[1].index("Rank ") : printed[1].index("\nWrote ")]
    check_generated_tables(root / "docs/tutorial.md", f"```text\n{tables}```\n")
    if os.environ.get("EVOCADE_UPDATE_DOCS"):
        evocade("plot", "methods", "--out", "methods.png")
        figure = Image.open(evocade.directory / "methods.png").convert("RGB")
        figure.quantize(method=Image.Quantize.MAXCOVERAGE).save(
            root / "docs/images/methods.png", optimize=True
        )
    assert evocade.json("runs", "first")["solved"]

    groups = evocade.json("report", "methods")["groups"]
    assert [group["runs"] for group in groups] == [10] * 5
    *methods, baseline = (group["score"] for group in groups)
    assert all(baseline["high"] < method["low"] for method in methods)

    groups = evocade.json("report", "levels")["groups"]
    scores = {group["settings"]["train_levels"]: group["score"]["value"] for group in groups}
    assert scores["1"] < scores["0"]

    with (evocade.directory / "methods.csv").open() as log:
        assert len({row["run"] for row in csv.DictReader(log)}) == 50
    written = {path.name for path in evocade.directory.iterdir()}
    assert {"first.gif", "first.c", "methods.html", "methods.pdf", "methods.tex"} <= written
