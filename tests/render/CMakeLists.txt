add_test_suite(render
  LIBRARY evocade::render
  HELPERS
    fixture.c
  PROGRAMS
    slow_gif_size.c
    test_art.c
    test_bytes.c
    test_diagram.c
    test_encoders.c
    test_every_game.c)

add_dependencies(render_helpers two_poles)
target_link_libraries(render_slow_gif_size PRIVATE evocade::agents)

# The pixel packing kernel has a variant for each instruction set.
foreach(level baseline avx2)
  add_test(NAME render/test_bytes/${level} COMMAND render_test_bytes)
  set_tests_properties(render/test_bytes/${level} PROPERTIES ENVIRONMENT EVOCADE_SIMD=${level})
endforeach()
