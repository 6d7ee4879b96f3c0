"""PPO on a gymnax game, as one jitted call an iteration, at PureJaxRL's settings."""

from typing import Any

import numpy as np
from timers import measure_rate

ENV_COUNT, ROLLOUT_STEPS, EPOCHS, MINIBATCHES, HIDDEN = 64, 128, 4, 8, (64, 64)
LEARNING_RATE, GAMMA, GAE_LAMBDA, MAX_GRAD_NORM = 5e-3, 0.99, 0.95, 0.5
CLIP_RANGE, ENTROPY_COEF, VALUE_COEF = 0.2, 0.01, 0.5
BATCH_SIZE, ANNEAL_STEPS = ENV_COUNT * ROLLOUT_STEPS, 10_000_000


def train(seconds: float, game: str) -> float:
    """Environment steps, after compilation. The actor and the critic are separate ReLU networks."""
    import gymnax
    import jax
    import jax.numpy as jnp
    import optax

    env, env_params = gymnax.make(game)
    input_count = int(np.prod(env.observation_space(env_params).shape))
    update_count = ANNEAL_STEPS // BATCH_SIZE * EPOCHS * MINIBATCHES
    optimizer = optax.chain(
        optax.clip_by_global_norm(MAX_GRAD_NORM),
        optax.adam(optax.linear_schedule(LEARNING_RATE, 0, update_count), eps=1e-5),
    )

    def create_tower(key: Any, output_count: int, output_gain: float) -> Any:
        sizes, gains = (input_count, *HIDDEN, output_count), (2**0.5, 2**0.5, output_gain)
        return [
            (jax.nn.initializers.orthogonal(gain)(key, sizes[i : i + 2]), jnp.zeros(sizes[i + 1]))
            for i, (key, gain) in enumerate(zip(jax.random.split(key, 3), gains, strict=True))
        ]

    def run_tower(tower: Any, x: Any) -> Any:
        for weights, biases in tower[:-1]:
            x = jax.nn.relu(x @ weights + biases)
        return x @ tower[-1][0] + tower[-1][1]

    def run_model(model: Any, observations: Any) -> Any:
        x = observations.reshape(-1, input_count)
        return jax.nn.log_softmax(run_tower(model[0], x)), run_tower(model[1], x)[:, 0]

    def select(log_probabilities: Any, actions: Any) -> Any:
        return (log_probabilities * jax.nn.one_hot(actions, env.num_actions)).sum(axis=1)

    def compute_loss(model: Any, minibatch: Any) -> Any:
        observations, actions, old_log_probabilities, advantages, returns = minibatch
        log_probabilities, values = run_model(model, observations)
        ratios = jnp.exp(select(log_probabilities, actions) - old_log_probabilities)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        clipped = ratios.clip(1 - CLIP_RANGE, 1 + CLIP_RANGE)
        entropy = -(jnp.exp(log_probabilities) * log_probabilities).sum(axis=1).mean()
        surrogate = jnp.minimum(ratios * advantages, clipped * advantages).mean()
        return VALUE_COEF * jnp.square(values - returns).mean() - surrogate - ENTROPY_COEF * entropy

    def iterate(key: Any, learner: Any, episodes: Any) -> Any:
        def step_envs(episodes: Any, key: Any) -> Any:
            (observations, states), keys = episodes, jax.random.split(key, ENV_COUNT + 1)
            log_probabilities, values = run_model(learner[0], observations)
            actions = jax.random.categorical(keys[0], log_probabilities)
            step = jax.vmap(env.step, (0, 0, 0, None))
            next_observations, states, rewards, done = step(keys[1:], states, actions, env_params)[
                :4
            ]
            samples = observations, actions, select(log_probabilities, actions)
            return (next_observations, states), (samples, (values, rewards, done))

        def accumulate_advantage(following: Any, transition: Any) -> Any:
            (advantage, next_value), (value, reward, done) = following, transition
            discount = GAMMA * (1 - done)
            advantage = reward + discount * (next_value + GAE_LAMBDA * advantage) - value
            return (advantage, value), advantage

        def descend(learner: Any, indices: Any) -> Any:
            model, state = learner
            gradient = jax.grad(compute_loss)(model, [array[indices] for array in batch])
            updates, state = optimizer.update(gradient, state)
            return (optax.apply_updates(model, updates), state), None

        def run_epoch(learner: Any, key: Any) -> Any:
            order = jax.random.permutation(key, BATCH_SIZE).reshape(MINIBATCHES, -1)
            return jax.lax.scan(descend, learner, order)

        key, rollout_key, shuffle_key = jax.random.split(key, 3)
        step_keys = jax.random.split(rollout_key, ROLLOUT_STEPS)
        episodes, (samples, transitions) = jax.lax.scan(step_envs, episodes, step_keys)
        last = jnp.zeros(ENV_COUNT), run_model(learner[0], episodes[0])[1]
        advantages = jax.lax.scan(accumulate_advantage, last, transitions, reverse=True)[1]
        arrays = *samples, advantages, advantages + transitions[0]
        batch = [array.reshape(BATCH_SIZE, *array.shape[2:]) for array in arrays]
        learner = jax.lax.scan(run_epoch, learner, jax.random.split(shuffle_key, EPOCHS))[0]
        return key, learner, episodes

    keys = jax.random.split(jax.random.key(1), 4)
    model = create_tower(keys[0], env.num_actions, 0.01), create_tower(keys[1], 1, 1)
    episodes = jax.vmap(env.reset, (0, None))(jax.random.split(keys[2], ENV_COUNT), env_params)
    loop_state, compiled = [keys[3], (model, optimizer.init(model)), episodes], jax.jit(iterate)

    def run_iteration() -> float:
        loop_state[:] = jax.block_until_ready(compiled(*loop_state))
        return BATCH_SIZE

    run_iteration()  # the state's types settle, which may compile a second time
    return measure_rate(run_iteration, seconds)
