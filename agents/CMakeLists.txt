pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

evocade_add_library(agents
  HEADERS
    include/evocade/genome_file.h
    include/evocade/network.h
    include/evocade/optimizer.h
    include/evocade/rollout.h
    include/evocade/solver.h
  SOURCES
    network/genome_reader.c
    network/genome_writer.c
    network/network.c
    network/normalizer.c
    network/player.c
    network/settings_json.c
    network/stored_env.c
    optimizers/archive.c
    optimizers/ars.c
    optimizers/blas.c
    optimizers/cma_mae.c
    optimizers/cmaes.c
    optimizers/covariance.c
    optimizers/es.c
    optimizers/ga.c
    optimizers/gaussian.c
    optimizers/genes.c
    optimizers/linear_algebra.c
    optimizers/map_elites.c
    optimizers/method.c
    optimizers/neat.c
    optimizers/noise.c
    optimizers/optimizer.c
    optimizers/pgpe.c
    optimizers/random_search.c
    optimizers/ranking.c
    optimizers/snes.c
    optimizers/space.c
    optimizers/species.c
    optimizers/stagnation.c
    optimizers/variation.c
    policies/agent.c
    ppo/collector.c
    ppo/gradient.c
    ppo/model.c
    ppo/ppo.c
    ppo/state.c
    ppo/tile.c
    rollout/backend.c
    rollout/cpu/evaluator.c
    rollout/vector/batch.c
    rollout/vector/evaluator.c
    rollout/vector/lanes.c
    rollout/vector/repeatability.c
    solver/search.c
    solver/selection.c
    solver/solver.c
  KERNELS
    network/kernels/finite.c
    optimizers/kernels/matrices.c
    optimizers/kernels/vectors.c
    policies/graph.c
    policies/lane_parallel.c
    policies/neuron_parallel.c
    policies/sparse.c
    ppo/kernels/network.c
    ppo/kernels/objective.c
    ppo/kernels/update.c
    rollout/cpu/worker.c
    solver/beam_kernel.c)

# A threaded OpenBLAS starts spinning threads whenever a program loads, so the serial build comes
# first. Debian keeps it in a separate directory; any other build gives the same bits.
find_library(EVOCADE_OPENBLAS NAMES openblas PATH_SUFFIXES openblas-serial REQUIRED)
target_link_libraries(evocade_agents PUBLIC evocade::env PRIVATE ${EVOCADE_OPENBLAS} PkgConfig::jansson)
