# Fuzz targets are always compiled, so that they keep up with the code, and linked by ./dev fuzz.
set(fuzz_targets
  fuzz_bundle
  fuzz_checkpoint
  fuzz_config
  fuzz_genome
  fuzz_level
  fuzz_options
  fuzz_schedule
  fuzz_snapshot
  fuzz_sweep
  fuzz_training)
foreach(name ${fuzz_targets})
  if(EVOCADE_SANITIZE MATCHES fuzzer)
    add_executable(${name} ${name}.c)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.c)
  endif()
  target_link_libraries(${name} PRIVATE test_support evocade::experiments)
endforeach()
target_link_libraries(fuzz_bundle PRIVATE evocade::viewer)
