"""Each kind of network: its ONNX export, recorded rollouts and genome files."""

import evocade
import numpy as np
import onnx
import onnxruntime
import pytest
from evocade import Network

BREAKOUT = "minatar-breakout"
ARCHITECTURES = {
    "linear": ("flappy", {}),
    "tanh": ("platformer", {"hidden": (9, 5), "activation": "tanh"}),
    "continuous": ("cannon", {"hidden": 6, "activation": "sigmoid"}),
    "recurrent": ("cartpole", {"hidden": (5, 3), "recurrent": True}),
    "normalised": ("flappy", {"hidden": 8, "normalize_observations": True}),
    "grid": (BREAKOUT, {"hidden": 32}),
    "conv": (BREAKOUT, {"conv": 5}),
    "conv, recurrent, normalised": (
        BREAKOUT,
        {"conv": 3, "hidden": 4, "recurrent": True, "normalize_observations": True},
    ),
    "neat": ("runner", {"graph": True}),
    "neat, continuous, normalised": (
        "cannon",
        {"graph": True, "activation": "sigmoid", "normalize_observations": True},
    ),
    "neat on a grid": (BREAKOUT, {"graph": True, "activation": "tanh"}),
}


def make_graph(network, rng, cyclic):
    node_count = network.outputs + 4
    neurons = range(network.inputs + node_count)
    links = [
        (source, target, rng.normal(0, 0.5))
        for target in neurons[network.inputs :]
        for source in neurons
        if rng.random() < 0.5 and (cyclic or source < target)
    ]
    header = np.array([node_count, len(links)], np.uint32)
    biases = rng.normal(size=node_count).astype(np.float32)
    return header.tobytes() + biases.tobytes() + np.array(links, "u2,u2,f4").tobytes()


def make_agent(name, cyclic=True):
    game, architecture = ARCHITECTURES[name]
    network, rng = Network(game, **architecture, max_steps=40), np.random.default_rng(1)
    if network.graph:
        genome = make_graph(network, rng, cyclic)
    else:
        genome = rng.normal(0, 0.5, network.weight_count)
    if network.normalize_observations:
        means, deviations = rng.uniform(0.01, 1, (2, network.inputs))
        genome = network.append_normalization(genome, means, deviations)
    return network.agent(genome)


@pytest.mark.parametrize(
    ("name", "cyclic"), [*((name, True) for name in ARCHITECTURES), ("neat", False)]
)
def test_onnxruntime_gives_the_agents_actions(name, cyclic, tmp_path):
    agent, path = make_agent(name, cyclic), tmp_path / "agent.onnx"
    agent.to_onnx(path)
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    observation_input, *state_inputs = session.get_inputs()
    assert bool(state_inputs) == agent.has_memory
    copies = [agent.network.agent(agent.genome) for _ in range(3)]
    state = [np.zeros((3, state.shape[1]), np.float32) for state in state_inputs]
    rng = np.random.default_rng(2)
    for _ in range(30):
        observations = rng.normal(size=(3, *observation_input.shape[1:])).astype(np.float32)
        feeds = dict(zip(("observation", "state"), (observations, *state), strict=False))
        actions, _, *state = session.run(None, feeds)
        expected = [copy(row) for copy, row in zip(copies, observations, strict=True)]
        np.testing.assert_allclose(actions, expected, atol=1e-5)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_recorded_rollout_replays_step_by_step(name):
    agent, seeds = make_agent(name), [5, 6, 7]
    results = evocade.rollout(agent, agent.game, seeds, record=True)
    env = evocade.Env(agent.game)
    for index, seed in enumerate(seeds):
        agent.reset()
        observation, _ = env.reset(seed=seed)
        trajectory = [results[column][index] for column in ("observations", "actions", "rewards")]
        assert len(trajectory[0]) == results["steps"][index]
        for recorded_observation, action, recorded_reward in zip(*trajectory, strict=True):
            np.testing.assert_array_equal(recorded_observation, observation)
            np.testing.assert_array_equal(action, agent(observation))
            observation, reward, *_ = env.step(action)
            assert recorded_reward == reward


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_evaluate_equals_a_rollout_of_the_saved_agent(name, tmp_path):
    agent = make_agent(name)
    agent.save(tmp_path / "agent.json")
    loaded = evocade.load(tmp_path / "agent.json")
    evaluation = evocade.evaluate(agent.network, agent.genome, range(20))
    results = evocade.rollout(loaded, loaded.game, range(20))
    np.testing.assert_array_equal(results["return"], evaluation.returns[0])
    np.testing.assert_array_equal(results["steps"], evaluation.steps[0])
