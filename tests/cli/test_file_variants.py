"""INI and JSON files as people type them, and as their editors save them."""

import json
import os
import shutil
import subprocess

import pytest

CONFIG = """\
[train]
algo = es
seed = 3
generations = 3
test_episodes = 8
population = 8

[es]
population = 12
sigma = 0.25

[ga]
population = 20

[game]
gravity = 12.5
"""

EDITOR_VARIANTS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "spaces": lambda text: "\n\n" + text.replace("\n", " \t\n\n\t  "),
}
TYPING_VARIANTS = {
    "capitals": str.upper,
    "quotes": lambda text: text.replace("= es", '= "es"').replace("0.25", "'0.25'"),
    "dashes": lambda text: text.replace("_", "-"),
    "comments": lambda text: "; é\n" + text.replace("\n", " # why\n"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "quotes and comments": lambda text: text.replace("= es", '= "es" ; "x"'),
    "padded headings": lambda text: text.replace("[", "[ ").replace("]", " ]"),
    "no first heading": lambda text: text.removeprefix("[train]\n"),
    "other numbers": lambda text: text.replace("= 12\n", "= 1.2e1\n").replace("0.25", "+.250"),
}


def train_with(evocade, text, *flags, **options):
    (evocade.directory / "my study é.ini").write_bytes(text.encode())
    return evocade.json("train", "cartpole", "--config", "my study é.ini", *flags, **options)


def test_flags_override_method_section_which_overrides_train(evocade):
    assert train_with(evocade, CONFIG)["method"]["population"] == "12"
    assert train_with(evocade, CONFIG, "--algo", "ga")["method"]["population"] == "20"
    assert train_with(evocade, CONFIG, "--algo", "neat")["method"]["population"] == "8"
    run = train_with(evocade, CONFIG, "--population", 6, "--set", "force=11")
    assert run["method"]["population"] == "6"
    assert (run["options"]["gravity"], run["options"]["force"]) == ("12.5", "11")


@pytest.mark.parametrize("form", EDITOR_VARIANTS | TYPING_VARIANTS)
def test_a_config_gives_the_clean_run(evocade, form):
    clean, other = (
        train_with(evocade, CONFIG),
        train_with(evocade, (EDITOR_VARIANTS | TYPING_VARIANTS)[form](CONFIG)),
    )
    assert (other["digest"], other["command"]) == (clean["digest"], clean["command"])


@pytest.mark.parametrize(
    ("original", "replacement", "line", "cause"),
    [
        ("sigma = 0.25", "sigma = 0,25", 10, "with a point"),
        ("sigma", "sgima", 10, "did you mean 'sigma'"),
        ("gravity", "gravty", 16, "did you mean 'gravity'"),
        ("12.5", "12,5", 16, "with a point"),
        ("[ga]", "[gaa]", 13, "did you mean 'ga'"),
        ("[es]", "[es] sigma = 0.777", 8, "text follows the heading '[es]'"),
        ("seed = 3", 'seed = "3 #2"', 3, "not '3 #2'"),
        ("seed = 3", "seed = '3 ;2' # why", 3, "not '3 ;2'"),
        ("seed = 3", "seed 3", 3, "key = value"),
        ("seed = 3", "seed =", 3, "an integer"),
        ("seed = 3", "Algo = ga", 3, "twice"),
        ("population = 20", "population = 1.000,5", 13, "an integer"),
        ("seed = 3", "seed = " + "0" * 5000 + "3", 3, "longer than"),
    ],
)
def test_config_error_names_its_line(evocade, original, replacement, line, cause):
    (evocade.directory / "a.ini").write_text(CONFIG.replace(original, replacement))
    with evocade.start("train", "cartpole", "--config", "a.ini") as process:
        errors = process.communicate()[1]
    assert process.returncode
    assert f"a.ini:{line}: " in errors
    assert cause in errors


@pytest.mark.parametrize("length", [197, 198, 199, 200, 4095])
def test_long_config_line_is_read_whole(evocade, length):
    line = "seed =".ljust(length - 1) + "3"
    run = train_with(evocade, CONFIG.replace("seed = 3", line))
    assert (run["seed"], run["generations"]) == (3, 3)


def test_a_config_can_come_through_a_pipe(evocade):
    words = ["train", "cartpole", "--config", "/dev/stdin", "--json"]
    with evocade.start(*words, stdin=subprocess.PIPE) as process:
        assert json.loads(process.communicate(CONFIG)[0])["method"]["sigma"] == "0.25"


def test_utf16_is_named(evocade):
    (evocade.directory / "a.ini").write_text(CONFIG, encoding="utf-16")
    assert "UTF-16" in evocade("train", "cartpole", "--config", "a.ini", status=1).stderr


@pytest.mark.parametrize(
    "count", ["1e9", "1_000_000_000", "1000000000.0", "1G", "1000M", "1000 M", "0.001T", " 1E+9 "]
)
def test_counts_parse_exactly(train, count):
    assert train("--steps", count)["settings"]["steps"] == "1000000000"


@pytest.fixture
def genome(evocade, train):
    train()
    evocade("export", "--out", "agent.json")
    return evocade.directory / "agent.json"


@pytest.mark.parametrize("form", [*EDITOR_VARIANTS, "rewritten"])
def test_a_genome_gives_the_clean_score(evocade, genome, form):
    clean = evocade.json("eval", genome)
    save = EDITOR_VARIANTS.get(
        form, lambda text: json.dumps(json.loads(text, parse_int=float), sort_keys=True)
    )
    genome.write_bytes(save(genome.read_text()).encode())
    assert evocade.json("eval", genome) == clean


@pytest.mark.parametrize(
    ("original", "replacement", "cause"),
    [
        ('"weights"', '"wieghts"', "did you mean 'weights'"),
        ('"gravity"', '"gravty"', "did you mean 'gravity'"),
        ('"9.8"', '"9,8"', "with a point"),
        ('"9.8"', "9,8", "expected"),
    ],
)
def test_genome_error_names_its_line(evocade, genome, original, replacement, cause):
    text = genome.read_text()
    genome.write_text(text.replace(original, replacement))
    errors = evocade("eval", genome, status=1).stderr
    assert f"agent.json:{text[: text.index(original)].count(chr(10)) + 1}: " in errors
    assert cause in errors


def test_a_genome_can_be_written_by_hand(evocade):
    """It pushes the cart the way that the pole leans and turns, which balances it."""
    weights = [0, 0, *[0, 0.1], *[0, 0.5], *[0, 10], *[0, 2]]
    network = {"inputs": 4, "outputs": 2, "activation": "relu", "hidden": [], "weights": weights}
    file = {"format": "evocade-genome", "version": 1, "game": "cartpole", "game_version": 1}
    (evocade.directory / "mine.json").write_text(json.dumps(file | {"network": network}))
    assert evocade.json("eval", "mine.json")["solved"]


@pytest.mark.slow
def test_the_locale_changes_nothing(evocade):
    if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("this system cannot make a German locale")
    locale = evocade.directory / "de_DE.UTF-8"
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locale], check=True)
    german = {"LOCPATH": str(evocade.directory), "LC_ALL": locale.name}
    assert (
        train_with(evocade, CONFIG, env=german)["digest"] == train_with(evocade, CONFIG)["digest"]
    )
    assert evocade("eval", env=german).stdout == evocade("eval").stdout
