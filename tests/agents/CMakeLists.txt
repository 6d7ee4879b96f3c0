add_test_suite(agents
  LIBRARY evocade::agents
  HELPERS
    optimizer_helpers.c
    ppo_helpers.c
    solver_helpers.c
  PROGRAMS
    slow_cma_mae.c
    slow_neat.c
    slow_solver.c
    test_cma_mae.c
    test_cmaes.c
    test_gaussian_methods.c
    test_grid_network.c
    test_methods.c
    test_neat.c
    test_network.c
    test_noise.c
    test_optimizer.c
    test_optimizer_bits.c
    test_ppo.c
    test_ppo_gradient.c
    test_rollout.c
    test_search_space.c
    test_solver.c)

add_dependencies(agents_helpers two_poles)

# The optimisers' golden hashes, under everything that could change a bit.
foreach(setting EVOCADE_SIMD=baseline EVOCADE_SIMD=avx2 OPENBLAS_CORETYPE=Nehalem
        OPENBLAS_CORETYPE=Haswell GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_test(NAME agents/test_optimizer_bits/${setting} COMMAND agents_test_optimizer_bits)
    set_tests_properties(agents/test_optimizer_bits/${setting} PROPERTIES ENVIRONMENT ${setting})
  endif()
endforeach()

foreach(level baseline avx2)
  add_test(NAME agents/test_ppo/${level} COMMAND agents_test_ppo)
  set_tests_properties(agents/test_ppo/${level} PROPERTIES ENVIRONMENT EVOCADE_SIMD=${level})
endforeach()
