"""A wrong shape, type, range, NaN or order of calls raises an exception that names the cause."""

import contextlib
import copy
import gc
import sys

import evocade
import gymnasium as gym
import numpy as np
import pytest
from evocade import Env, Network, Optimizer, OrderError, VectorEnv, evaluate
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

NETWORK = Network("cartpole")
GRAPH_NETWORK = Network("cartpole", graph=True)
NAN = float("nan")


def create_started_env(game, size=None, **options):
    env = Env(game, **options) if size is None else VectorEnv(game, size, **options)
    env.reset(seed=0)
    return env


def create_asked_optimizer(method="ga", **options):
    optimizer = Optimizer(method, size=2, population=4, **options)
    optimizer.ask()
    return optimizer


def step_past_the_end(env, action):
    for _ in range(1000):
        env.step(action)


INVALID_CALLS = [
    (lambda: Env("flapy"), ValueError, "did you mean 'flappy'"),
    (lambda: Env(7), TypeError, "not int"),
    (lambda: Env("./missing.so"), (ValueError, OSError), "missing.so"),
    (lambda: gym.make("evocade/Flappy-v1", gpa=1), ValueError, "did you mean 'gap'"),
    (lambda: Env("flappy", gap=1e9), ValueError, r"20\.\.400"),
    (lambda: Env("flappy", gap=NAN), ValueError, "gap"),
    (lambda: Env("flappy", gap={}), TypeError, "gap must be a number"),
    (lambda: Env("flappy", difficulty="easy\0"), ValueError, "null byte"),
    (lambda: Env("flappy", levels="exam"), ValueError, "training, validation, test"),
    (lambda: Env("flappy", render_mode="ansi"), ValueError, "render_mode"),
    (lambda: Env("flappy", grey=True), ValueError, "pixels"),
    (lambda: Env("flappy", observation="pixel"), ValueError, "'rays', 'raw', 'pixels'"),
    (lambda: Env("flappy", observation="pixels", grey="false"), TypeError, "grey"),
    (lambda: evocade.log_run("flappy", "ppo"), ValueError, "a curve or tests"),
    (lambda: Env("flappy", observation="pixels", image_size=0), ValueError, "image_size"),
    (lambda: Env("flappy", observation="pixels", image_size=10**5), ValueError, "8192"),
    (lambda: Env("flappy", observation="pixels", image_size=(1, 2, 3)), ValueError, "width"),
    (lambda: Env("platformer", level="missing.txt"), FileNotFoundError, "missing.txt"),
    (lambda: Env("flappy").step(0), gym.error.ResetNeeded, "reset"),
    (lambda: Env("flappy").snapshot(), OrderError, "reset"),
    (lambda: Env("flappy").variables(), OrderError, "reset"),
    (lambda: Env("flappy", render_mode="rgb_array").render(), OrderError, "reset"),
    (lambda: Env("flappy", render_mode="human").render(), OrderError, "reset"),
    (lambda: Env("flappy").reset(seed=-1), ValueError, "negative"),
    (lambda: Env("flappy").reset(seed=1.5), TypeError, "integer"),
    (lambda: Env("flappy").reset(options={"gap": 1}), ValueError, "no option 'gap'"),
    (lambda: step_past_the_end(create_started_env("flappy"), 0), OrderError, "has ended"),
    (lambda: create_started_env("flappy").step(2), ValueError, r"0\.\.1, not 2"),
    (lambda: create_started_env("flappy").step(-1), ValueError, "not -1"),
    (lambda: create_started_env("flappy").step(2**32), ValueError, "not 4294967296"),
    (lambda: create_started_env("flappy").step(2**100), ValueError, r"0\.\.1"),
    (lambda: create_started_env("flappy").step(0.5), TypeError, "integer"),
    (lambda: create_started_env("flappy").step(None), TypeError, "integer"),
    (lambda: create_started_env("flappy").step([0, 1]), ValueError, r"shape \(\), not \(2,\)"),
    (lambda: create_started_env("cannon").step(0), ValueError, r"shape \(2,\)"),
    (lambda: create_started_env("cannon").step([0, NAN]), ValueError, "NaN"),
    (lambda: create_started_env("cannon").step(["0", "1"]), TypeError, "real"),
    (
        lambda: create_started_env("flappy").restore(b""),
        ValueError,
        "damaged|corrupt|invalid|truncated",
    ),
    (lambda: create_started_env("flappy").restore("text"), TypeError, "bytes"),
    (
        lambda: Env("flappy", gap=90).restore(create_started_env("flappy").snapshot()),
        ValueError,
        "options",
    ),
    (lambda: VectorEnv("flappy", 0), ValueError, "num_envs"),
    (lambda: VectorEnv("flappy", 2.0), TypeError, "num_envs"),
    (lambda: VectorEnv("flappy", 10**9), ValueError, "16777216"),
    (lambda: VectorEnv("flappy", 2, threads=-1), ValueError, "threads"),
    (lambda: VectorEnv("flappy", 2, autoreset_mode="never"), ValueError, "AutoresetMode"),
    (lambda: VectorEnv("flappy", 2).step([0, 0]), OrderError, "reset"),
    (lambda: VectorEnv("flappy", 2).reset(seed=[1]), ValueError, "num_envs=2 entries, not 1"),
    (
        lambda: VectorEnv("flappy", 2).reset(options={"reset_mask": [True, False]}),
        OrderError,
        "every episode",
    ),
    (
        lambda: create_started_env("flappy", 2).reset(options={"reset_mask": [0, 1]}),
        TypeError,
        "bool",
    ),
    (
        lambda: create_started_env("flappy", 2).reset(options={"reset_mask": [True]}),
        ValueError,
        "shape",
    ),
    (lambda: create_started_env("flappy", 2).step([0]), ValueError, r"shape \(2,\), not \(1,\)"),
    (lambda: create_started_env("flappy", 2).step([0.0, 1.0]), TypeError, "not float64"),
    (
        lambda: create_started_env("flappy", 2).step([0, 2**32 + 1]),
        ValueError,
        "episode 1 .* 4294967297",
    ),
    (
        lambda: create_started_env("cannon", 2).step([[0, 0], [NAN, 0]]),
        ValueError,
        "episode 1 is NaN",
    ),
    (
        lambda: step_past_the_end(
            create_started_env("flappy", 2, autoreset_mode="Disabled"), [0, 0]
        ),
        OrderError,
        "has ended",
    ),
    (lambda: Network(), TypeError, "either"),
    (lambda: Network("flappy", hidden=(-1,)), ValueError, "hidden"),
    (lambda: Network("flappy", hidden=(4096,) * 3), ValueError, "limit"),
    (lambda: Network("flappy", activation="rleu"), ValueError, "relu"),
    (lambda: Network("flappy", recurrent=True), ValueError, "hidden layer"),
    (lambda: Network(gym.make("Pendulum-v1")), ValueError, "RescaleAction"),
    (lambda: Network(Env("flappy", observation="pixels")), ValueError, "inputs .* 1..4096"),
    (lambda: NETWORK.agent(np.zeros(3)), ValueError, "has 3 weights"),
    (lambda: NETWORK.agent(np.zeros((2, 5))), ValueError, "one axis"),
    (lambda: NETWORK.agent(np.zeros(10))([0, 0]), ValueError, r"shape \(4,\)"),
    (lambda: NETWORK.agent(np.zeros(10))([0, 0, 0, NAN]), ValueError, "NaN"),
    (lambda: evaluate(NETWORK, np.zeros((2, 9)), [0]), ValueError, r"\(any, 10\), not \(2, 9\)"),
    (lambda: evaluate(NETWORK, [[0] * 10, [NAN] * 10], [0]), ValueError, "genome 1.*NaN"),
    (lambda: evaluate(NETWORK, np.zeros(10), 5), TypeError, "sequence"),
    (lambda: evaluate(NETWORK, np.zeros(10), np.array([-1])), ValueError, "not -1"),
    (lambda: evaluate(NETWORK, np.zeros(10), [0.5]), TypeError, "integer"),
    (lambda: evaluate("cartpole", np.zeros(10), [0]), TypeError, "Network"),
    (lambda: evaluate(Network(inputs=4, outputs=2), np.zeros(10), [0]), ValueError, "games"),
    (lambda: evaluate(GRAPH_NETWORK, [b"nonsense"], [0]), ValueError, "genome 0"),
    (lambda: evaluate(GRAPH_NETWORK, np.zeros((1, 10)), [0]), TypeError, "bytes"),
    (lambda: Optimizer("cmeas", size=2), ValueError, "did you mean 'cmaes'"),
    (lambda: Optimizer("cmaes"), ValueError, "size"),
    (lambda: Optimizer("cmaes", [0, 0], size=3), ValueError, r"\[2, 3\]"),
    (lambda: Optimizer("cmaes", [0, NAN]), ValueError, "finite"),
    (lambda: Optimizer("cmaes", size=2, sigma=-1), ValueError, "sigma"),
    (lambda: Optimizer("neat", size=2), ValueError, "graph=True"),
    (lambda: Optimizer("map-elites", size=2), ValueError, "behaviours"),
    (lambda: Optimizer("ga", size=2).tell([0]), OrderError, "follow an ask"),
    (lambda: create_asked_optimizer().tell([0] * 3), ValueError, r"shape \(4,\)"),
    (
        lambda: create_asked_optimizer("map-elites", behaviours=[(0, 1)] * 2).tell([0] * 4),
        ValueError,
        "behaviours",
    ),
    (lambda: evocade.train("flappy", algo="gaa"), ValueError, "did you mean 'ga'"),
    (lambda: evocade.train("flappy", generatoins=1), ValueError, "did you mean 'generations'"),
    (lambda: evocade.load("missing.db"), FileNotFoundError, "missing.db"),
    (lambda: evocade.load("missing.json"), FileNotFoundError, "missing.json"),
    (lambda: evocade.resume(), FileNotFoundError, "evocade.db"),
    (lambda: evocade.log_run("flappy", "ppo", curve={"steps": [1]}), ValueError, "'score'"),
    (
        lambda: evocade.log_run("flappy", "ppo", curve={"steps": [1, 2], "score": [1]}),
        ValueError,
        r"score must have shape \(2,\)",
    ),
    (
        lambda: evocade.log_run("flappy", "a", curve={"steps": [1], "score": [1], "secods": [1]}),
        ValueError,
        "did you mean 'seconds'",
    ),
]


@pytest.mark.parametrize(("invalid_call", "exception_type", "message_pattern"), INVALID_CALLS)
def test_invalid_call_raises_and_creates_no_file(
    invalid_call, exception_type, message_pattern, tmp_path
):
    with pytest.raises(exception_type, match=message_pattern):
        invalid_call()
    assert not list(tmp_path.iterdir())


arbitrary_values = st.recursive(
    st.none()
    | st.integers(-(2**70), 2**70)
    | st.integers(0, 2)
    | st.floats()
    | st.text(max_size=2)
    | st.binary(max_size=20)
    | arrays.arrays(
        arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=4)
    ),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's float32 overflow warning
@settings(max_examples=150, derandomize=True, deadline=None)
@given(value=arbitrary_values)
def test_any_value_is_accepted_or_rejected_without_side_effects(value):
    for env in (
        create_started_env(game, size) for game in ("flappy", "cannon") for size in (None, 2)
    ):
        before = env.snapshot()
        for call in (env.step, env.restore, lambda seed, env=env: env.reset(seed=seed)):
            try:
                call(value)
                env.restore(before)
            except (TypeError, ValueError):
                assert env.snapshot() == before
    calls = [
        NETWORK.agent,
        GRAPH_NETWORK.agent,
        NETWORK.agent(np.zeros(10)),
        create_asked_optimizer().tell,
    ]
    calls += [lambda x: evaluate(NETWORK, x, [0]), lambda x: evaluate(GRAPH_NETWORK, x, [0])]
    calls += [lambda x: evaluate(NETWORK, np.zeros(10), x), lambda x: Optimizer("es", x)]
    for call in calls:
        with contextlib.suppress(TypeError, ValueError):
            call(value)


def test_no_call_leaks_an_object():
    def call_every_function():
        for mode in ("NextStep", "SameStep"):
            envs = create_started_env("cartpole", 3, autoreset_mode=mode, max_steps=1)
            envs.step([0, 0, 0])
            envs.step([1, 1, 1])
            envs.variables()
            envs.snapshot()
        with pytest.raises(OrderError):
            step_past_the_end(create_started_env("cartpole"), 0)
        optimizer = Optimizer("neat", network=GRAPH_NETWORK, population=4)
        genomes = optimizer.ask()
        optimizer.tell(evaluate(GRAPH_NETWORK, genomes, [0]).returns[:, 0])
        GRAPH_NETWORK.agent(genomes[0])(np.zeros((2, 4)))

    block_counts = []
    for _ in range(3):
        for _ in range(150):
            call_every_function()
        gc.collect()
        block_counts.append(sys.getallocatedblocks())
    assert block_counts[2] - block_counts[1] < 100


def test_assigning_an_option_or_variable_is_rejected(env_id):
    env = gym.make(env_id, max_episode_steps=5)
    game = env.unwrapped.game
    setters = [
        env.unwrapped.__setattr__,
        copy.deepcopy(env.unwrapped).__setattr__,
        env.set_wrapper_attr,
        gym.make_vec(env_id, 2).__setattr__,
        gym.make_vec(env_id, 2, "sync").set_attr,
    ]
    for name in [*game.options, *game.variable_names, "levels", "game", "state", "image_size"]:
        for set_attribute in setters:
            with pytest.raises(AttributeError, match=f"cannot set '{name}'"):
                set_attribute(name, 0)


@pytest.mark.parametrize(
    ("target", "name"),
    [(NETWORK.game, "gravity"), (NETWORK, "activation"), (Optimizer("es", size=2), "sigma")],
)
def test_assigning_an_option_of_another_object_is_rejected(target, name):
    with pytest.raises(AttributeError, match=f"cannot set '{name}'"):
        setattr(target, name, 0)


def test_other_attributes_are_assignable():
    env = create_started_env("cartpole")
    env.experiment_tag = "baseline"
    env.render_mode = "rgb_array"
    assert env.experiment_tag == "baseline"
    assert env.render().ndim == 3
