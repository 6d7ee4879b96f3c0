"""Small environments and optimisers for the tests of external tasks."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorWrapper


class Corridor(gym.Env):
    """A walk to a seeded target. Episodes differ in length, and end in both ways."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    observation_space = spaces.Box(-100, 100, (2,))
    action_space = spaces.Discrete(3, start=-1)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position, self.step_count = 0, 0
        self.target = int(self.np_random.choice([-5, -3, -2, 1, 2, 4]))
        self.has_ended = False
        return self.observe(), {}

    def observe(self):
        return np.array([self.target - self.position, self.step_count / 12], np.float32)

    def move(self, action):
        return int(action)

    def step(self, action):
        assert not self.has_ended
        assert self.action_space.contains(action), action
        self.position += self.move(action)
        self.step_count += 1
        distance = abs(self.target - self.position)
        terminated, truncated = bool(distance < 0.5), self.step_count == 12
        self.has_ended = terminated or truncated
        return self.observe(), -distance / 3, terminated, truncated, {}

    def render(self):
        frame = np.zeros((8, 40, 3), np.uint8)
        frame[:, 20 + self.target] = (0, 255, 0)
        frame[:4, 20 + round(self.position)] = (255, 0, 0)
        return frame


class BoxActionCorridor(Corridor):
    action_space = spaces.Box(np.float32([[2, -7]]), np.float32([[4, -6.5]]))

    def move(self, action):
        return float(action[0, 0] - 3)


class DiscreteCorridor(Corridor):
    observation_space = spaces.Discrete(3, start=-1)

    def observe(self):
        return int(np.sign(self.target - self.position))


class DictCorridor(Corridor):
    observation_space = spaces.Dict(
        side=spaces.Discrete(3),
        nested=spaces.Tuple([spaces.Box(-100, 100, (1, 2)), spaces.MultiDiscrete([2, 3])]),
    )

    def observe(self):
        clock = np.array([self.step_count % 2, self.step_count % 3])
        side = int(np.sign(self.target - self.position)) + 1
        return {"side": side, "nested": (super().observe()[None], clock)}


class UnseededCorridor(Corridor):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = np.random.default_rng().uniform(-0.1, 0.1)
        return self.observe(), {}


def make_factory(env_type=Corridor, mode=AutoresetMode.NEXT_STEP, wrapper=None):
    def make_envs(num_envs, render_mode=None):
        envs = SyncVectorEnv([lambda: env_type(render_mode)] * num_envs, autoreset_mode=mode)
        return wrapper(envs) if wrapper else envs

    return make_envs


class SingleSeedWrapper(VectorWrapper):
    """Accepts neither a list of seeds nor a reset mask, like most native vectors."""

    def reset(self, *, seed=None, options=None):
        if isinstance(seed, list) or options:
            raise TypeError("only an integer seed is supported")
        return self.env.reset(seed=seed)


def play_episode(agent, env, seed, max_steps=np.inf):
    """Returns the return and the length of one episode, played by Gymnasium alone."""
    observation, _ = env.reset(seed=int(seed))
    agent.reset()
    total, step_count, has_ended = 0.0, 0, False
    while not has_ended and step_count < max_steps:
        observation, reward, terminated, truncated, _ = env.step(agent(observation))
        total, step_count, has_ended = total + reward, step_count + 1, terminated or truncated
    return total, step_count


class HillClimber:
    def __init__(self, size, seed, sigma=0.5):
        self.seed, self.sigma = seed, sigma
        self.state = np.zeros(size + 1)  # the ask count, then the parent

    def ask(self):
        self.state[0] += 1
        random = np.random.default_rng([self.seed, int(self.state[0])])
        self.members = random.normal(self.state[1:], self.sigma, (12, len(self.state) - 1))
        return self.members

    def tell(self, fitness):
        self.state[1:] = self.members[fitness.argmax()]

    def get_state(self):
        return self.state.tobytes()

    def set_state(self, state):
        self.state = np.frombuffer(state).copy()


gym.register("test/Corridor-v0", Corridor)
