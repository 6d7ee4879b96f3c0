add_test_suite(games
  LIBRARY evocade::env
  HELPERS
    cannon_reference.c
    case_label.c
  PROGRAMS
    slow_open_loop.c
    test_bindings.c
    test_cannon.c
    test_cannon_physics.c
    test_cannon_levels.c
    test_cartpole.c
    test_flappy.c
    test_flutter.c
    test_lane_count.c
    test_minatar.c
    test_platformer.c
    test_platformer_levels.c
    test_runner.c
    test_runner_levels.c)

# The built-in games with one lane. A shared library keeps their symbols apart from evocade::env's.
add_library(one_lane_games SHARED episode_hash.c one_lane_registry.c)
get_property(game_names GLOBAL PROPERTY EVOCADE_GAME_NAMES)
get_property(game_sources GLOBAL PROPERTY EVOCADE_GAME_SOURCES)
set(one_lane_registry "")
foreach(name ${game_names})
  set_source_files_properties(${PROJECT_SOURCE_DIR}/env/games/${name}/${name}.c
                              PROPERTIES COMPILE_DEFINITIONS EVC_GAME_SYMBOL=evc_${name})
  string(APPEND one_lane_registry "X(evc_${name})")
endforeach()
set_source_files_properties(one_lane_registry.c
                            PROPERTIES COMPILE_DEFINITIONS "ONE_LANE_GAMES=${one_lane_registry}")
target_sources(one_lane_games PRIVATE ${game_sources})
set_target_properties(one_lane_games PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(one_lane_games PRIVATE EVC_LANE_COUNT=1 EVC_SIMD=one_lane)
target_compile_options(one_lane_games PRIVATE ${EVOCADE_MATHS_FLAGS}
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed -Wno-bitwise-instead-of-logical>)
target_include_directories(one_lane_games
                           PRIVATE $<TARGET_PROPERTY:evocade_env,INCLUDE_DIRECTORIES>)
target_link_libraries(one_lane_games PRIVATE m)
target_sources(games_test_lane_count PRIVATE episode_hash.c)
target_link_libraries(games_test_lane_count PRIVATE one_lane_games)
