"""The module computes the program's bits: hashes, digests and genome files."""

import base64
import json
import re

import pytest

from tools.browser import wait_until


def download_genome(browser, name):
    path = browser.download_directory / name
    path.unlink(missing_ok=True)
    browser.click("#download")
    wait_until(lambda: path.exists() and path.stat().st_size)
    return path


def run_command_of_page(browser, evocade):
    return evocade.json(*browser.query("#command", "textContent").split()[1:], "--threads", 1)


def test_golden_hashes(browser, arcade, build, root):
    module = base64.b64encode((build / "web/game_hashes.wasm").read_bytes()).decode()
    browser.open_page(arcade)
    output = browser.evaluate(f"""(async () => {{
        let output = "";
        const module = await WebAssembly.compile(decodeBase64("{module}"));
        const runtime = await createRuntime(module, ({{getViews, readBytes}}) => ({{
            fd_write(descriptor, vectors, count, writtenAddress) {{
                const data = getViews().data, initialLength = output.length;
                for (let i = vectors; i < vectors + 8 * count; i += 8) {{
                    const bytes = readBytes(data.getUint32(i, true), data.getUint32(i + 4, true));
                    output += new TextDecoder().decode(bytes);
                }}
                data.setUint32(writtenAddress, output.length - initialLength, true);
                return 0;
            }},
        }}));
        runtime.callExport("_start");
        return output;
    }})()""")
    assert output == (root / "tests/fixtures/game_hashes.txt").read_text()


@pytest.mark.parametrize("algo", ["ga", "es", "cmaes", "neat"])
def test_digest_and_genome_equal_the_programs(browser, arcade, evocade, algo):
    browser.open_page(arcade, f"train=flappy&algo={algo}&seed=1&generations=20")
    run = evocade.json("train", "flappy", "--algo", algo, "--seed", 1, "--generations", 20)
    assert browser.wait_for_text("#digest", ".") == run["digest"]

    path = download_genome(browser, f"flappy-{algo}-seed1.json")
    page_score = re.search(r"scores (\S+) on 1000", browser.query("#status", "textContent"))[1]
    assert f"{evocade.json('eval', path, '--episodes', 1000)['mean_score']:.2f}" == page_score
    evocade("export", "--out", "native.json")
    assert json.loads(path.read_text()) == json.loads(
        (evocade.directory / "native.json").read_text()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "link",
    [
        *(f"cartpole&algo={a}" for a in ("snes", "pgpe", "ars", "map-elites", "cma-mae", "random")),
        "cartpole&algo=ppo&num_envs=16",
        "flappy&set=gravity=0.4..0.7&schedule=gap=140:96",
        "cannon&set=difficulty=easy",
        "platformer&recurrent=true",
        "minatar-breakout&algo=es&conv=2&hidden=none",
    ],
)
def test_other_runs_equal_the_programs(browser, arcade, evocade, link):
    browser.open_page(arcade, f"train={link}&generations=3&test_episodes=20")
    digest = browser.wait_for_text("#digest", ".")
    assert run_command_of_page(browser, evocade)["digest"] == digest


@pytest.mark.slow
@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_form_trains_stops_and_downloads(browser, arcade, evocade, wait_for_title, device):
    browser.open_page(arcade, "play=flappy")
    wait_for_title("Ready")
    browser.click("#train", device)
    browser.wait_for_text("[name=population]", "^64$", "placeholder")
    for name, text in {"population": "0", "generations": "1e9", "name": "<b>a&b"}.items():
        browser.click(f"[name={name}]", device)
        browser.press_keys(*text)
    browser.click("#start", device)
    browser.wait_for_text("#form-error", "population")
    browser.click("[name=population]", device)
    browser.press_keys("End", "3", "0", "Enter")

    # The page responds during training, which is far ahead of what it displays.
    browser.wait_for_text("#status", r"generation \d\d")
    wait_for_title(r"<b>a&b, generation [1-9] of \d\d")
    browser.click("#stop", device)
    digest = browser.wait_for_text("#digest", ".")
    assert "--population 30" in browser.query("#command", "textContent")
    assert run_command_of_page(browser, evocade)["digest"] == digest
    assert browser.query("#genome-name", "textContent") == "<b>a&b.json"
    browser.click("#watch-genome", device)
    wait_for_title("<b>a&b.json")
    browser.click("#show-run", device)
    browser.press_keys("9")
    wait_for_title(r"generation (\d+) of \1 ")


@pytest.mark.slow
def test_form_preselects_a_method_with_a_population(browser, arcade, wait_for_title):
    browser.open_page(arcade, "play=minatar-breakout")
    wait_for_title("Ready")
    browser.click("#train")
    browser.wait_for_text("[name=population]", r"^\d+$", "placeholder")
    browser.press_keys(*"ppo")
    browser.wait_for_text("[name=population]", "not used", "placeholder")


@pytest.mark.slow
def test_opening_a_file_keeps_the_trained_genome(browser, arcade, root, wait_for_title):
    browser.open_page(arcade, "train=cartpole&generations=2&name=mine")
    browser.wait_for_text("#digest", ".")
    browser.select_file("#file", root / "data/champions/runner.json")
    wait_for_title("runner.json")
    browser.click("#show-run")
    assert json.loads(download_genome(browser, "mine.json").read_text())["game"] == "cartpole"


@pytest.mark.slow
def test_training_is_shown_from_its_first_population(browser, arcade, evocade, wait_for_title):
    browser.open_page(arcade, "train=flappy&seed=1&generations=30")
    wait_for_title("generation [1-4] of")
    browser.wait_for_text("#digest", ".")
    browser.press_keys("e", "1")
    wait_for_title("generation 1 of 30")
    browser.press_keys("]")
    wait_for_title("generation 2 of 30")
