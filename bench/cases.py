"""The benchmark cases. Each group varies one parameter from the defaults."""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from pages import make_constant_probe, make_frame_rate_probe, make_page_solve_probe
from probes import (
    Probe,
    ProbeContext,
    invert_duration,
    make_c_probe,
    make_command_probe,
    make_memory_probe,
    make_python_probe,
    make_solve_probe,
    make_training_probe,
    scale_probe,
    use_best_openblas,
    use_best_size,
    use_python,
)

GAMES = {
    "cartpole": "CartPole",
    "flappy": "Flappy",
    "flutter": "Flutter",
    "runner": "Runner",
    "platformer": "Platformer",
    "cannon": "Cannon",
}
METHODS = ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"]
ES_CARTPOLE = "cartpole --algo es --population 1024 --hidden 16 --episodes 1 --generations 500"
ES_BREAKOUT = "minatar-breakout --algo es --population 256 --episodes 8 --set max_steps=500"
PUREJAXRL_SETTINGS = """--algo ppo --conv 0 --hidden 64,64 --activation relu --shared-critic=false
    --num-envs 64 --rollout-steps 128 --epochs 4 --minibatches 8 --learning-rate 5e-3 --budget 1e7
    --gamma 0.99 --gae-lambda 0.95 --clip-range 0.2 --entropy-coef 0.01 --value-coef 0.5
    --max-grad-norm 0.5 --normalize-rewards=false --shard-size 512 --test-episodes 0"""
EVOTORCH_PYTHON = f"{sys.prefix}/evotorch/bin/python"  # it inherits Debian's PyTorch
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
MPIRUN += " --mca btl self,vader --mca oob_tcp_if_include lo -n"


@dataclass(frozen=True)
class Baseline:
    name: str
    probe: Probe
    peer: bool = True  # False for another Evocade case, or a hardware peak


@dataclass(frozen=True)
class Case:
    name: str
    probe: Probe
    baseline: Baseline | None = None
    target: float | None = None  # the minimum expected ratio
    unit: Literal["rate", "time", "bytes"] = "rate"
    quick: bool = False  # included in --quick
    both_simd: bool = True
    rounds: int | None = None  # overrides the default count


Group = Callable[[], Iterator[Case]]


def get_env_id(game: str) -> str:
    return f"evocade/{GAMES[game]}-v1"


GYMNASIUM_VECTOR = Baseline(
    "CartPoleVectorEnv", make_python_probe("vector", 2, name="CartPole-v1", size=4096)
)
EVOSAX = Baseline("evosax with gymnax", make_python_probe("peers.evosax", 3, size=1024))


def make_flappy_bird_baseline(**keys: object) -> Baseline:
    return Baseline(
        "flappy-bird-gymnasium", make_python_probe("single", 2, name="FlappyBird-v0", **keys)
    )


def c_batch() -> Iterator[Case]:
    """Steps a second of a C batch of 4,096, with random actions"""
    for game, target in zip(GAMES, (17, 12, 10, 5, 4, 0.2), strict=True):
        yield Case(game, make_c_probe("batch", game=game), GYMNASIUM_VECTOR, target, quick=True)
    for option in ("difficulty=hard", "observation=rays"):
        yield Case(
            f"flappy, {option}", make_c_probe("batch", option, game="flappy"), GYMNASIUM_VECTOR
        )
    for game in GAMES:
        plain = Baseline("sticky=0", make_c_probe("batch", game=game), peer=False)
        yield Case(
            f"{game}, sticky=0.25", make_c_probe("batch", "sticky=0.25", game=game), plain, 0.75
        )


def batch_sizes() -> Iterator[Case]:
    """Steps a second of a C batch of flappy, by size"""
    default_size = Baseline("4,096", make_c_probe("batch"), peer=False)
    for size in (1, 16, 256, 65536, 1_000_000):
        yield Case(
            f"{size:,}",
            make_c_probe("batch", size=size),
            default_size,
            1 / 3 if size > 65536 else None,
        )
    yield Case("for scale: bytes that memcpy moves", make_c_probe("memory"), both_simd=False)
    large = Baseline("one thread", make_c_probe("batch", size=65536), peer=False)
    yield Case(
        "65,536 on all cores", make_c_probe("batch", size=65536, threads=0), large, both_simd=False
    )


def python_single() -> Iterator[Case]:
    """Steps a second of one environment through gym.make"""
    flappy, state = get_env_id("flappy"), make_flappy_bird_baseline(use_lidar=False)
    cartpole = Baseline("Gymnasium's CartPole", make_python_probe("single", name="CartPole-v1"))
    for game in GAMES:
        baseline = {"flappy": state, "cartpole": cartpole}.get(game)
        is_headline = game == "flappy"
        probe = make_python_probe("single", name=get_env_id(game))
        yield Case(
            game, probe, baseline, 6 if is_headline else None, quick=is_headline, both_simd=False
        )
    rays = make_python_probe("single", name=flappy, observation="rays", rays=180)
    yield Case("flappy, 180 rays", rays, make_flappy_bird_baseline(use_lidar=True), 200, quick=True)
    frames = make_python_probe("single", name=flappy, frames=True)
    their_frames = make_flappy_bird_baseline(use_lidar=False, frames=True)
    yield Case("flappy, 288×512 frames", frames, their_frames, 10, quick=True)
    pixels = {"observation": "pixels", "image_size": 84, "grey": True}
    yield Case("flappy, 84×84 grey pixels", make_python_probe("single", 1, name=flappy, **pixels))


def python_vector() -> Iterator[Case]:
    """Steps a second of a vector of 4,096 through gym.make_vec"""

    def make_vector_probe(game: str, size: int = 4096, **keys: object) -> Probe:
        return make_python_probe("vector", 1, name=get_env_id(game), size=size, threads=1, **keys)

    small = Baseline(
        "CartPoleVectorEnv at 64", make_python_probe("vector", name="CartPole-v1", size=64)
    )
    yield Case("cartpole", make_vector_probe("cartpole"), GYMNASIUM_VECTOR, 8, quick=True)
    yield Case(
        "cartpole, copy=False", make_vector_probe("cartpole", copy=False), GYMNASIUM_VECTOR, 12
    )
    same_step = make_vector_probe("cartpole", autoreset_mode="SameStep")
    yield Case("cartpole, same-step autoreset", same_step, GYMNASIUM_VECTOR, 8)
    yield Case("cartpole, 64", make_vector_probe("cartpole", 64), small, 8)
    for game in list(GAMES)[1:]:
        yield Case(game, make_vector_probe(game), GYMNASIUM_VECTOR)


def benchmark_vectors() -> Iterator[Case]:
    """Steps a second through gym.make_vec, with each side at its best of 256, 1,024 and 4,096"""
    sizes = (256, 1024, 4096)
    for game in ("breakout", "asterix", "freeway", "space-invaders", "seaquest"):
        name = f"evocade/MinAtar-{game.title().replace('-', '')}-v1"
        pgx = Baseline("Pgx", use_best_size("peers.pgx_minatar", sizes, game=game))
        probe = use_best_size("vector", sizes, name=name)
        yield Case(f"minatar-{game}", probe, pgx, 8 if game == "breakout" else 20, rounds=1)
    envpool = Baseline("EnvPool", use_best_size("peers.envpool_vector", sizes, name="Acrobot-v1"))
    yield Case("acrobot", use_best_size("vector", sizes, name="evocade/Acrobot-v1"), envpool, 30)


def python_evaluate() -> Iterator[Case]:
    """Live steps a second of evocade.evaluate: 1,024 random networks with 16 hidden neurons"""
    yield Case(
        "cartpole", make_python_probe("evaluate", game="cartpole", size=1024), EVOSAX, 6, quick=True
    )
    evolved = make_python_probe("evaluate", game="cartpole", size=1024, generations=20)
    yield Case("cartpole, after 20 generations of es", evolved, EVOSAX, 6)
    for game in list(GAMES)[1:]:
        yield Case(game, make_python_probe("evaluate", game=game, size=1024))


def train_games() -> Iterator[Case]:
    """Live steps a second of evocade train at each game's defaults, from start to exit"""
    for game in GAMES:
        is_headline = game == "flappy"
        probe = make_training_probe(f"{game} --seconds 2")
        yield Case(
            game,
            probe,
            GYMNASIUM_VECTOR if is_headline else None,
            6 if is_headline else None,
            quick=is_headline,
        )
    yield Case(
        "cartpole, es, 1,024 × 4-16-2", make_training_probe(ES_CARTPOLE), EVOSAX, 8, quick=True
    )


def train_grids() -> Iterator[Case]:
    """Live steps a second of es on minatar-breakout: 256 members of 8 episodes each"""
    keys = {"size": 256, "game": "Breakout-MinAtar", "hidden": 32, "episodes": 8}
    evosax = Baseline("evosax with gymnax", make_python_probe("peers.evosax", 3, **keys))
    probe = make_training_probe(f"{ES_BREAKOUT} --conv 0 --hidden 32 --seconds 60")
    yield Case("400-32-3", probe, evosax, 10, both_simd=False, rounds=1)
    for name, words in {
        "linear": "--conv 0 --hidden none",
        "16 filters, then 32": "--conv 16 --hidden 32",
        "400-32-3, normalised": "--conv 0 --hidden 32 --normalize-observations",
    }.items():
        yield Case(name, make_training_probe(f"{ES_BREAKOUT} {words} --seconds 2"))


def train_ranges() -> Iterator[Case]:
    """Live steps a second of training on flappy with an option drawn for each level"""
    for algo in ("ga", "es"):
        words = f"flappy --algo {algo} --seconds 2"
        fixed = Baseline("one gravity", make_training_probe(words), peer=False)
        yield Case(
            f"{algo}, gravity=0.4..0.7",
            make_training_probe(f"{words} --set gravity=0.4..0.7"),
            fixed,
            1 / 2,
        )


def train_rays() -> Iterator[Case]:
    """Live steps a second of training on 16 rays, with ga and 8 hidden neurons"""
    for game in ("flappy", "runner", "platformer"):
        words = f"{game} --algo ga --hidden 8 --seconds 2"
        state = Baseline("observation=state", make_training_probe(words), peer=False)
        yield Case(
            game, make_training_probe(f"{words} --set observation=rays --set rays=16"), state, 1 / 6
        )


def ppo() -> Iterator[Case]:
    """Steps a second of ppo, at PureJaxRL's settings"""
    games = {"minatar-breakout": ("Breakout-MinAtar", 7), "cartpole": ("CartPole-v1", 2)}
    for game, (name, target) in games.items():
        words = f"{game} {PUREJAXRL_SETTINGS} --generations 250"
        probe = scale_probe(invert_duration(make_training_probe(words)), 250 * 64 * 128)
        peer = Baseline("a jitted JAX PPO", make_python_probe("jax_ppo.train", 12, game=name))
        yield Case(game, probe, peer, target)
    words = f"minatar-breakout {PUREJAXRL_SETTINGS} --generations 250"
    single_thread = Baseline("one thread", make_training_probe(words), peer=False)
    two_threads = make_training_probe(words, threads=2)
    yield Case("minatar-breakout, two threads", two_threads, single_thread, 1.7, both_simd=False)


def train_methods() -> Iterator[Case]:
    """Live steps a second of evocade train flappy, by method"""
    neat_python = Baseline("neat-python on our flappy", make_python_probe("peers.neat_flappy"))
    for method in METHODS:
        probe = make_training_probe(f"flappy --algo {method} --seconds 1")
        yield Case(method, probe, *((neat_python, 300) if method == "neat" else (None, None)))
    yield Case("ga, recurrent", make_training_probe("flappy --algo ga --recurrent --seconds 1"))
    yield Case("ga, --log all", make_training_probe("flappy --algo ga --log all --seconds 1"))


def time_to_solve() -> Iterator[Case]:
    """Median time for evocade train to solve a game, over 10 seeds"""
    for words in [*GAMES, *(f"flappy --algo {method}" for method in METHODS[:4])]:
        yield Case(words, make_solve_probe(words, 10), unit="time", both_simd=False, rounds=1)


def threads() -> Iterator[Case]:
    """Live steps a second of training flappy with 1,024 members of 4 episodes each"""
    for method in METHODS:
        words = f"flappy --algo {method} --population 1024 --episodes 4 --steps 4e8"
        single_thread = Baseline("one thread", make_training_probe(words), peer=False)
        yield Case(
            f"{method}, two threads",
            make_training_probe(words, threads=2),
            single_thread,
            1.8,
            both_simd=False,
        )
    if shutil.which("mpirun"):
        words = "flappy --mpi --population 1024 --episodes 4 --steps 2e9"
        one, two = (make_training_probe(words, launcher=[*MPIRUN.split(), n]) for n in "12")
        yield Case("two MPI ranks", two, Baseline("one rank", one, False), 1.7, both_simd=False)


def networks() -> Iterator[Case]:
    """Multiply-adds a second in flappy's rollouts: 256 random networks of 16 episodes each"""
    peak = Baseline("the core's unfused peak", make_c_probe("arithmetic"), peer=False)
    sgemm = Baseline(
        "cblas_sgemm, 256×256×16", use_best_openblas(make_c_probe("sgemm")), peer=False
    )

    def make_rollout_probe(hidden: str, episodes: int = 16, recurrent: bool = False) -> Probe:
        keys = {"hidden": hidden, "size": 256, "episodes": episodes, "recurrent": recurrent}
        return scale_probe(make_c_probe("rollout", **keys), "weights")

    for hidden in ("none", "8", "16", "64", "32,32", "64,64"):
        yield Case(f"hidden {hidden}", make_rollout_probe(hidden), peak)
    yield Case("hidden 16, recurrent", make_rollout_probe("16", recurrent=True), peak)
    yield Case(
        "all of training cartpole, es, 4-16-2",
        scale_probe(make_training_probe(ES_CARTPOLE), 114),
        peak,
    )
    yield Case("hidden 256,256, one episode each", make_rollout_probe("256,256", 1), peak)
    yield Case("hidden 256,256", make_rollout_probe("256,256"), sgemm, 0.5, quick=True)


def growth() -> Iterator[Case]:
    """Time of training cartpole's short first episodes, beside ten times a tenth of the work"""

    def make_case(name: str, words: str, large: int) -> Case:
        """`words` has a {} for the size that grows."""
        whole, tenth = (
            invert_duration(
                make_training_probe(f"cartpole --set max_steps=20 --algo {words.format(size)}")
            )
            for size in (large, round(large / 10))
        )
        baseline = Baseline("10 × a tenth", scale_probe(tenth, 0.1), peer=False)
        return Case(name, whole, baseline, 10 / 11, "time", both_simd=False)

    for method in METHODS:
        words = f"{method} --generations 20 --population {{}}"
        yield make_case(f"{method}, 65,536 members", words, 65536)
    yield make_case("ga, 160 members", "ga --generations 5000 --population {}", 160)
    for method in ("ga", "snes", "pgpe", "ars", "cma-mae"):
        words = f"{method} --population 64 --generations {{}}"
        yield make_case(f"{method}, 50,000 generations", words, 50000)
    for method in ("snes", "pgpe", "ars"):
        words = f"{method} --population 256 --generations 50 --hidden {{}}"
        yield make_case(f"{method}, 1,000 hidden neurons", words, 1000)
    words = "ppo --rollout-steps 32 --generations 5 --num-envs {}"
    yield make_case("ppo, 2,560 environments", words, 2560)
    words = "ppo --rollout-steps 16 --num-envs 16 --generations {}"
    yield make_case("ppo, 2,000 generations", words, 2000)
    yield make_case("ppo, 1,000 hidden neurons", "ppo --generations 10 --hidden {}", 1000)


def optimisers() -> Iterator[Case]:
    """Time of a generation on the sphere, and of a solution of XOR"""
    for dimensions, target in ((100, 4), (1000, 2)):
        pycma = Baseline("pycma", make_python_probe("peers.pycma", 2, dimensions=dimensions))
        probe = make_python_probe("ask_and_tell", 2, method="cmaes", dimensions=dimensions)
        name = f"cmaes from Python, {dimensions:,} dimensions"
        yield Case(name, probe, pycma, target, "time", quick=dimensions == 100)
    neat_python = Baseline("neat-python", make_python_probe("peers.neat_xor", runs=11))
    yield Case("neat, XOR", make_c_probe("xor"), neat_python, 50, "time", rounds=1)
    for method in ("ga", "es"):
        probe = make_c_probe("optimizer", "population=1024", method=method, dimensions=1000)
        yield Case(f"{method}, 1,024 members, 1,000 dimensions", probe, unit="time")


def prepare_many_runs(context: ProbeContext) -> None:
    if not (context.directory / "many.db").exists():
        sweep = "sweep cartpole --algo ga,es --seeds 100 --generations 1000 --population 4"
        context.run(context.program, *sweep.split(), "--set", "max_steps=20", "--db", "many.db")


def prepare_one_run(context: ProbeContext) -> None:
    if not (context.directory / "evocade.db").exists():
        context.run(context.program, "train", "flappy", "--seed", 1)


def commands() -> Iterator[Case]:
    """Time of a command, start-up included"""
    clip = "replay --length 20 --out clip.gif"
    probes = {
        "--help": make_command_probe("--help"),
        "runs": make_command_probe("runs", prepare_one_run),
        "eval": make_command_probe("eval", prepare_one_run),
        "plot to PNG": make_command_probe("plot --out curve.png", prepare_one_run),
        "a 20-second GIF": make_command_probe(clip, prepare_one_run),
        "a frame of 500 ghosts and a network": make_c_probe("flock", size=500),
    }
    for words in ("runs", "plot --all --out curves.png", "report"):
        name = f"{words.split()[0]}, 200 runs of 1,000 generations"
        probes[name] = make_command_probe(f"{words} --db many.db", prepare_many_runs)
    for name, probe in probes.items():
        yield Case(name, probe, unit="time", quick=name in ("--help", "runs"), both_simd=False)


def web() -> Iterator[Case]:
    """The web page, in headless browsers without a GPU"""
    time_limit = Baseline("5 seconds", make_constant_probe(1 / 5), peer=False)
    display = Baseline("the display's rate", make_constant_probe(60), peer=False)
    for browser in ("chromium", "firefox"):
        name = f"load the page, solve flappy and test the champion, {browser}"
        probe = make_page_solve_probe(browser)
        yield Case(name, probe, time_limit, 1, unit="time", both_simd=False, rounds=1)
        for width, height in ((1280, 720), (1920, 1080)):
            name = f"frames a second, 200 ghosts and a network, {width} × {height}, {browser}"
            probe = make_frame_rate_probe(browser, width, height)
            yield Case(name, probe, display, 0.98, both_simd=False, rounds=1)


def memory() -> Iterator[Case]:
    """Peak memory"""
    long = "train cartpole --population 16 --set max_steps=20 --db long.db --generations"
    clip = "replay --champion flappy --out clip.gif --length"
    for name, words in {
        "train flappy": "train flappy --seed 1 --db long.db",
        "es, Breakout, 400-32-3": f"train {ES_BREAKOUT} --hidden 32 --seconds 10 --db long.db",
        "ppo, Seaquest": "train minatar-seaquest --algo ppo --seconds 10 --db long.db",
        "10,000 generations": f"{long} 10000",
        "100,000 generations": f"{long} 100000",
        "a 10-second GIF": f"{clip} 10",
        "a 100-second GIF": f"{clip} 100",
    }.items():
        yield Case(name, make_memory_probe(words), unit="bytes", both_simd=False, rounds=1)


def external_tasks() -> Iterator[Case]:
    """Training on an external Acrobot, in live steps a second."""
    probes = {}
    # The sizes are those that training selects for its population.
    for provider, title, size in (("gymnasium", "Gymnasium", 32), ("envpool", "EnvPool", 256)):
        probes[provider] = make_python_probe("external.train", provider=provider)
        bare = make_python_probe("external.step_vector", 8, provider=provider, size=size)
        baseline = Baseline("its vector, stepping alone", bare)
        yield Case(f"{title}'s vector", probes[provider], baseline, 0.8, both_simd=False)
    evotorch = use_python(make_python_probe("external.train_evotorch", 12), EVOTORCH_PYTHON)
    baseline = Baseline("EvoTorch on Gymnasium's Acrobot", evotorch)
    yield Case("EnvPool's vector", probes["envpool"], baseline, 40, both_simd=False)


GROUPS = [
    c_batch,
    batch_sizes,
    python_single,
    python_vector,
    benchmark_vectors,
    python_evaluate,
    train_games,
    train_grids,
    train_ranges,
    train_rays,
    ppo,
    external_tasks,
    train_methods,
    time_to_solve,
    threads,
    networks,
    growth,
    optimisers,
    commands,
    web,
    memory,
]
