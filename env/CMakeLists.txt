evocade_add_library(env
  HEADERS
    include/evocade/check.h
    include/evocade/env.h
    include/evocade/game.h
    include/evocade/grid.h
    include/evocade/rays.h
    include/evocade/scene.h
    include/evocade/show.h
  SOURCES
    check/check.c
    check/independence.c
    check/plugin.c
    check/probe.c
    check/values.c
    core/batch.c
    core/descriptor.c
    core/block.c
    core/env.c
    core/groups.c
    core/instances.c
    core/level.c
    core/placement.c
    core/ranges.c
    core/registry.c
    core/seeds.c
    core/show.c
    core/snapshot.c
    observation/layout.c
  KERNELS
    kernels/batch.c
    kernels/block_rays.c
    kernels/grouped_batch.c
    kernels/rays.c)

# add_builtin_game(<name> [<source>...]) registers games/<name>/<name>.c, which is compiled for each
# instruction set. The game's other sources are compiled once.
function(add_builtin_game name)
  evocade_add_variants(evocade_env ${name} SOURCES games/${name}/${name}.c
                       DEFINITIONS EVC_GAME_SYMBOL=evc_${name})
  list(TRANSFORM ARGN PREPEND games/${name}/)
  target_sources(evocade_env PRIVATE ${ARGN})
  # tests/games compiles the same sources with one lane.
  set(sources games/${name}/${name}.c ${ARGN})
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set_property(GLOBAL APPEND PROPERTY EVOCADE_GAME_NAMES ${name})
  set_property(GLOBAL APPEND PROPERTY EVOCADE_GAME_SOURCES ${sources})
  set(registry "${registry}X(evc_${name})" PARENT_SCOPE)
endfunction()

set(registry "")
add_builtin_game(flappy)
add_builtin_game(flutter)
add_builtin_game(runner level.c scene.c)
add_builtin_game(platformer generator.c level_file.c scene.c)
add_builtin_game(cannon)
add_builtin_game(cartpole)
add_builtin_game(minatar_breakout)
add_builtin_game(minatar_asterix)
add_builtin_game(minatar_freeway)
add_builtin_game(minatar_seaquest)
add_builtin_game(minatar_space_invaders)
add_builtin_game(acrobot)
add_builtin_game(pendulum)
add_builtin_game(mountain_car)
add_builtin_game(mountain_car_continuous)
set_source_files_properties(core/registry.c PROPERTIES COMPILE_DEFINITIONS "EVC_GAMES=${registry}")
evocade_embed(evocade_env evc_level_files levels)

find_package(Threads REQUIRED)
target_link_libraries(evocade_env PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
# The headers' inline maths must not be fused in a user's code either.
target_compile_options(evocade_env INTERFACE -ffp-contract=off)
