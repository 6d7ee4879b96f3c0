# pip builds the package through scikit-build-core. A build with tests and
# -DPython_EXECUTABLE=... also builds it, as build/python/evocade. No other build needs Python.
if(NOT (SKBUILD OR (EVOCADE_TESTS AND Python_EXECUTABLE)))
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
Python_add_library(evocade_python MODULE WITH_SOABI
  binding/agent_io.c
  binding/array_pool.c
  binding/batch.c
  binding/batch_renderer.c
  binding/columns.c
  binding/convert.c
  binding/display.c
  binding/evaluate.c
  binding/figures.c
  binding/game.c
  binding/infos.c
  binding/interrupt.c
  binding/module.c
  binding/network.c
  binding/optimizer.c
  binding/program.c
  binding/replay.c
  binding/runs.c
  binding/step.c
  binding/strategy.c
  binding/sweep.c
  binding/task.c
  binding/train.c
  binding/vector.c)
target_include_directories(evocade_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(evocade_python PRIVATE evocade_cli Python::NumPy)
evocade_add_variants(evocade_python python_kernels SOURCES binding/kernels/arrays.c)
# Only the module's entry point is exported, so that calls within it are direct.
target_link_options(evocade_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set(package ${CMAKE_CURRENT_BINARY_DIR}/evocade)
set_target_properties(
  evocade_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                            C_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS evocade_python LIBRARY DESTINATION evocade COMPONENT python)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/evocade evocade/*.py)
  file(MAKE_DIRECTORY ${package})
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/evocade/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
