"""Fixtures that open the program's pages in real browsers. Firefox is used only by slow tests."""

import pytest

from tools.browser import open_browser

DESKTOP_SIZE = (1000, 700)


@pytest.fixture(scope="session")
def arcade(make_evocade, has_web_module):
    if not has_web_module:
        pytest.skip("this build has no WebAssembly module")
    program = make_evocade()
    program("web", "--out", "arcade.html")
    return program.directory / "arcade.html"


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def running_browser(request, tmp_path_factory, arcade):
    with open_browser(request.param, tmp_path_factory.mktemp(request.param)) as browser:
        yield browser


@pytest.fixture
def browser(running_browser):
    """Fails any test whose pages log an error or request anything but themselves."""
    running_browser.set_viewport(*DESKTOP_SIZE)
    running_browser.requests.clear()
    running_browser.errors.clear()
    yield running_browser
    running_browser.send_command(
        "browsingContext.navigate", context=running_browser.context, url="about:blank"
    )
    assert running_browser.errors == []
    urls = [url.split("#")[0] for url in running_browser.requests]
    local_urls = [url for url in urls if url.startswith("file:") and url.endswith(".html")]
    assert [url for url in urls if not url.startswith(("blob:", "data:", "about:"))] == local_urls


@pytest.fixture
def wait_for_title(browser):
    """The title describes the state of the screen, as a window's does."""
    return lambda pattern: browser.wait_for_text(".stage", pattern, "getAttribute('aria-label')")
