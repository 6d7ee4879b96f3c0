"""`web` and `replay --out X.html`, without a browser."""

import pytest


def test_arcade_is_under_2_mb(arcade):
    assert arcade.stat().st_size < 2_000_000


def test_arcade_has_every_champion(arcade, root):
    text = arcade.read_text()
    for path in (root / "data/champions").iterdir():
        assert f"id=champion-{path.stem} " in text


def test_arcade_is_reproducible(evocade, arcade):
    assert evocade.json("web")["out"] == "arcade.html"
    assert (evocade.directory / "arcade.html").read_bytes() == arcade.read_bytes()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("web --out arcade.gif", "must end in .html"),
        ("replay --champion flappy --out a.htmx", ".mp4 or .html"),
        ("replay --champion flappy --out a.html --length 3", "no effect on a page"),
    ],
)
def test_invalid_arguments_write_nothing(evocade, arguments, message):
    assert message in evocade(*arguments.split(), status=2).stderr
    assert not list(evocade.directory.iterdir())


@pytest.mark.parametrize("arguments", ["web", "replay --champion flappy --out a.html"])
def test_build_without_module_names_the_toolchain(evocade, has_web_module, arguments):
    if has_web_module:
        pytest.skip("this build has the WebAssembly module")
    assert "wasi-libc" in evocade(*arguments.split(), status=1).stderr
    assert not list(evocade.directory.iterdir())


def test_plugin_has_no_page_and_keeps_its_clip(evocade, build, arcade):
    library = build / "examples/libtwo_poles.so"
    evocade("train", library, "--generations", 2, "--test-episodes", 10)
    error = evocade("replay", "--game", library, "--out", "a.html", status=2).stderr
    assert "is a plug-in" in error
    assert not (evocade.directory / "a.html").exists()
    evocade("report", "--game", library, "--out", "report.html")
    report = (evocade.directory / "report.html").read_text()
    assert "data:image/gif" in report
    assert "<script" not in report
