"""The rows of the tables in docs/results.md: what each one trains, and for how many steps."""

from dataclasses import dataclass

SEEDS = range(1, 6)
EVOLUTION = ["snes", "es", "ga", "cmaes", "random", "pgpe", "ars", "map-elites", "cma-mae", "neat"]

MINATAR = [
    f"minatar-{name}" for name in ("breakout", "asterix", "freeway", "space-invaders", "seaquest")
]
CLASSIC = ["cartpole", "acrobot", "pendulum", "mountain-car", "mountain-car-continuous"]
ARCADE = ["flappy", "flutter", "runner", "platformer", "cannon"]

ARCADE_OPTIONS = "--set difficulty=hard --set observation=raw"
NEUROEVOBENCH_OPTIONS = "--set sticky=0 --set max_steps=500"


@dataclass(frozen=True)
class Row:
    table: str
    method: str
    flags: dict[str, str]  # of `evocade train`, by game

    @property
    def name(self) -> str:
        return "_".join([self.table, self.method, *(self.flags if len(self.flags) == 1 else [])])


def format_limit(method: str, steps: float) -> str:
    """`ppo` anneals over its budget, and a step limit keeps a run going once it is solved."""
    return f"--steps {steps:.0f}" + (f" --budget {steps:.0f}" if method == "ppo" else "")


def make_suite_rows(
    table: str, games: list[str], budgets: dict[str, float], options: str = ""
) -> list[Row]:
    rows = []
    for method, steps in budgets.items():
        # A step of cannon is a whole shot, which costs more than evolution's small networks do.
        game_steps = {
            game: steps / 10 if game == "cannon" and method != "ppo" else steps for game in games
        }
        flags = {game: f"{options} {format_limit(method, game_steps[game])}" for game in games}
        rows.append(Row(table, method, flags))
    return rows


def make_hard_task_row(game: str, flags: str) -> Row:
    return Row("hard-tasks", "ppo", {game: flags})


def make_neuroevobench_row(game: str, steps: str) -> Row:
    return Row("neuroevobench", "snes", {game: f"{NEUROEVOBENCH_OPTIONS} --steps {steps}"})


# The longest runs come first, so that they overlap the others.
ROWS = [
    make_neuroevobench_row("minatar-breakout", "150M"),
    make_neuroevobench_row("minatar-asterix", "600M"),
    make_hard_task_row(
        "flutter",
        "--set difficulty=hard --set reward_aim=0 --set reward_alive=0 --set reward_pipe=0 "
        "--budget 25M",
    ),
    make_hard_task_row(
        "runner", "--set observation=rays --set frame_skip=2 --set reward_coin=0 --budget 12M"
    ),
    make_hard_task_row("platformer", "--set observation=rays --set frame_skip=4 --budget 3M"),
    *make_suite_rows("classic", CLASSIC, {"ppo": 1e6} | dict.fromkeys(EVOLUTION, 3e7)),
    *make_suite_rows(
        "arcade-hard", ARCADE, {"ppo": 2e6} | dict.fromkeys(EVOLUTION, 1e8), ARCADE_OPTIONS
    ),
    *make_suite_rows(
        "minatar", MINATAR, {"ppo": 5e6} | dict.fromkeys(EVOLUTION, 2e7) | {"neat": 2e6}
    ),
]
