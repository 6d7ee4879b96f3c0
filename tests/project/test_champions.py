"""Each built-in champion solves its game, and its stored command reproduces it."""

import json
import shlex

import pytest

SOLVED_GAMES = ["flappy", "flutter", "runner", "platformer", "cannon", "cartpole"]
# MinAtar has no notion of success. These are the returns of the DQN in its repository.
DQN_RETURNS = {
    "minatar-breakout": 10,
    "minatar-asterix": 17,
    "minatar-freeway": 50,
    "minatar-space-invaders": 44,
    "minatar-seaquest": 20,
}
# Gymnasium's reward thresholds. Pendulum has none, so it has the return of the RL Zoo's PPO.
CLASSIC_RETURNS = {
    "acrobot": -100,
    "pendulum": -172,
    "mountain-car": -110,
    "mountain-car-continuous": 90,
}
GAMES = [*SOLVED_GAMES, *DQN_RETURNS, *CLASSIC_RETURNS]


def test_every_game_has_a_champion(evocade, root):
    assert set(GAMES) == {game["name"] for game in evocade.json("games")["games"]}
    assert {path.stem for path in root.glob("data/champions/*.json")} == set(GAMES)


@pytest.mark.parametrize("game", SOLVED_GAMES)
def test_champion_solves_its_game(evocade, root, game):
    result = evocade.json("eval", root / f"data/champions/{game}.json", "--episodes", 1000)
    assert result["success_rate"] >= evocade.json("games", game)["solved_rate"]


@pytest.mark.parametrize("game", DQN_RETURNS)
def test_champion_outscores_dqn(evocade, root, game):
    result = evocade.json("eval", root / f"data/champions/{game}.json", "--episodes", 64)
    assert result["mean_score"] > DQN_RETURNS[game]


@pytest.mark.parametrize("game", CLASSIC_RETURNS)
def test_champion_exceeds_the_reward_threshold(evocade, root, game):
    result = evocade.json("eval", root / f"data/champions/{game}.json", "--episodes", 1000)
    assert result["mean_score"] > CLASSIC_RETURNS[game]


@pytest.mark.parametrize("game", GAMES)
def test_champion_replays_without_a_database(evocade, game):
    evocade("replay", "--champion", game, "--out", "still.png")
    assert [path.name for path in evocade.directory.iterdir()] == ["still.png"]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_stored_command_reproduces_the_champion(evocade, root, game):
    champion = json.loads((root / f"data/champions/{game}.json").read_text())
    evocade(*shlex.split(champion["command"])[1:])
    evocade("export", "--out", "again.json")
    assert json.loads((evocade.directory / "again.json").read_text()) == champion, (
        "run ./dev champions"
    )
