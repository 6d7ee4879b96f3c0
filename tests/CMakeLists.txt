find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(gsl REQUIRED IMPORTED_TARGET gsl)

add_library(test_support STATIC
  support/grid_game.c
  support/random_rollout.c
  support/env_fixture.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BINARY_DIR="${PROJECT_BINARY_DIR}")
if(EVOCADE_SANITIZE MATCHES thread)
  target_compile_definitions(test_support PUBLIC UNDER_THREAD_SANITIZER)
endif()
target_link_libraries(test_support PUBLIC evocade::env PkgConfig::cmocka)

# add_test_suite(<suite> LIBRARY <target> [HELPERS <file>...] PROGRAMS <file>...) builds each
# cmocka program as <suite>_<name>, and registers it as the test <suite>/<name>. Those named
# slow_*.c get the label "slow".
function(add_test_suite suite)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY" "HELPERS;PROGRAMS")
  set(libraries ${arg_LIBRARY} test_support PkgConfig::gsl)
  if(arg_HELPERS)
    add_library(${suite}_helpers STATIC ${arg_HELPERS})
    target_link_libraries(${suite}_helpers PUBLIC ${libraries})
    set(libraries ${suite}_helpers)
  endif()
  foreach(source ${arg_PROGRAMS})
    cmake_path(GET source STEM name)
    add_executable(${suite}_${name} ${source})
    target_link_libraries(${suite}_${name} PRIVATE ${libraries})
    add_test(NAME ${suite}/${name} COMMAND ${suite}_${name})
    if(name MATCHES "^slow_")
      set_tests_properties(${suite}/${name} PROPERTIES LABELS slow)
    endif()
  endforeach()
endfunction()

foreach(directory base env games agents render experiments viewer fuzz)
  add_subdirectory(${directory})
endforeach()

add_executable(game_hashes tools/game_hashes.c)
target_link_libraries(game_hashes PRIVATE test_support)

add_executable(ppo_gradients tools/ppo_gradients.c)
target_link_libraries(ppo_gradients PRIVATE agents_helpers)
