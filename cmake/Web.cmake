# The WebAssembly module that web pages run. CMake has one C compiler per build, so clang is run by
# custom commands. The sources are those of the native libraries, so that they are listed once.

set(web_directory ${PROJECT_BINARY_DIR}/web)
# Debian installs wasi-libc under this older name of wasm32-wasip1.
set(web_target --target=wasm32-wasi -Wno-deprecated)
set(web_flags ${web_target} -msimd128 -std=c23 -D_GNU_SOURCE -DNDEBUG ${EVOCADE_MATHS_FLAGS}
              ${clang_flags} -Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers
              -Wno-pass-failed -Wno-bitwise-instead-of-logical
              $<$<BOOL:${EVOCADE_WERROR}>:-Werror>)
foreach(directory . viewer/platform/web/compat base/include env/include agents/include
                  render/include experiments/include viewer/include)
  list(APPEND web_flags -I${PROJECT_SOURCE_DIR}/${directory})
endforeach()
# The stack is below the data, so that an overflow traps.
set(web_link_flags ${web_target} -Wl,--stack-first,-z,stack-size=1048576,--strip-all)

# Of the native libraries' sources, the module has those that match the first pattern but not the
# second. The linker drops the functions that no export reaches, with their references to SQLite.
string(JOIN "|" web_included_pattern
  base/ env/ agents/
  "render/(art/|diagram/|draw/[a-z_]+\\.c|kernels/|renderer)"
  "experiments/(evaluation/score|formats/(ini|strings|table)|store/run\\.c|training/)"
  "viewer/(app/replay\\.c|playback/|screens/|ui/)")
string(JOIN "|" web_excluded_pattern
  "base/(subprocess|thread_pool)"
  "env/(check/|core/plugin)"
  "agents/(optimizers/blas\\.c|rollout/cuda/|solver/)"
  "experiments/training/(player|recompute|replay_check|store_sink|stored_archive|train)\\.c")
set(web_embedded_tables evc_level_files evc_default_files)
set(web_only_sources
  agents/optimizers/blas_absent.c
  render/draw/canvas/context.c
  render/draw/canvas/geometry.c
  viewer/platform/web/app.c
  viewer/platform/web/compat/ini.c
  viewer/platform/web/compat/json_formats.c
  viewer/platform/web/compat/json_values.c
  viewer/platform/web/compat/no_plugins.c
  viewer/platform/web/compat/serial_pool.c
  viewer/platform/web/event_loop.c
  viewer/platform/web/jobs.c
  viewer/platform/web/play_view.c
  viewer/platform/web/replay_view.c)

# evocade_compile_wasm(<list> <source> <flag>...) compiles one source, and appends its object file
# to the variable <list>.
function(evocade_compile_wasm list source)
  cmake_path(GET source STEM stem)
  string(MD5 path_hash ${source})
  string(SUBSTRING ${path_hash} 0 8 path_hash)
  set(object ${web_directory}/${stem}-${path_hash}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${EVOCADE_WASM_COMPILER} ${web_flags} ${ARGN} -MD -MF ${object}.d -c ${source}
            -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building WebAssembly object ${stem}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(${list} ${${list}} ${object} PARENT_SCOPE)
endfunction()

# Appends the objects of the portable sources of `target` and of its baseline kernels to
# `web_objects`, with the definitions that they have in the native build.
function(evocade_compile_wasm_target target optimisation)
  get_target_property(sources ${target} SOURCES)
  get_target_property(directory ${target} SOURCE_DIR)
  get_property(target_definitions TARGET ${target} PROPERTY COMPILE_DEFINITIONS)
  foreach(source ${sources})
    if(source MATCHES "^\\$<TARGET_OBJECTS:(.+_baseline)>$")
      evocade_compile_wasm_target(${CMAKE_MATCH_1} -O2)
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    cmake_path(GET source STEM stem)
    if(stem IN_LIST web_embedded_tables
       OR (path MATCHES "^(${web_included_pattern})" AND path MATCHES "\\.c$"
           AND NOT path MATCHES "^(${web_excluded_pattern})"))
      get_property(definitions SOURCE ${source} TARGET_DIRECTORY ${target}
                   PROPERTY COMPILE_DEFINITIONS)
      list(APPEND definitions ${target_definitions})
      list(TRANSFORM definitions PREPEND -D)
      evocade_compile_wasm(web_objects ${source} ${optimisation} ${definitions})
    endif()
  endforeach()
  return(PROPAGATE web_objects)
endfunction()

# Sets `result` if clang can link a WebAssembly program. A failure is not cached, so installing the
# toolchain takes effect at the next configuration.
function(evocade_find_wasm_toolchain result)
  find_program(EVOCADE_WASM_COMPILER NAMES clang-22 clang DOC "clang 22 or later, for WebAssembly")
  find_program(EVOCADE_GZIP gzip)
  file(WRITE ${web_directory}/probe.c
       "#include <stdio.h>\nstatic_assert(__clang_major__ >= 22);\nint main() { puts(\"\"); }\n")
  execute_process(COMMAND ${EVOCADE_WASM_COMPILER} ${web_link_flags} -std=c23 probe.c -o probe.wasm
                  WORKING_DIRECTORY ${web_directory} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0 AND EVOCADE_GZIP)
    set(${result} TRUE PARENT_SCOPE)
  elseif(NOT ${result})
    message(STATUS "No WebAssembly toolchain: `evocade web` needs clang-22, lld-22, wasi-libc and "
                   "libclang-rt-22-dev-wasm32")
  endif()
endfunction()

file(REMOVE ${web_directory}/compile_commands.json)
set(has_web_module FALSE)
if(EVOCADE_WEB)
  evocade_find_wasm_toolchain(has_web_module)
endif()

set(module_bytes "")
if(has_web_module)
  set(web_objects "")
  foreach(name env agents render experiments viewer)
    evocade_compile_wasm_target(evocade_${name} -Os)
  endforeach()
  foreach(source ${web_only_sources})
    evocade_compile_wasm(web_objects ${PROJECT_SOURCE_DIR}/${source} -Os)
  endforeach()
  set(module ${web_directory}/evocade.wasm)
  add_custom_command(
    OUTPUT ${module} ${module}.gz
    COMMAND ${EVOCADE_WASM_COMPILER} ${web_link_flags} -mexec-model=reactor ${web_objects}
            -o ${module}
    COMMAND ${EVOCADE_GZIP} --best --force --keep --no-name ${module}
    DEPENDS ${web_objects}
    COMMENT "Linking the WebAssembly module"
    VERBATIM)
  add_custom_target(evocade_web_module DEPENDS ${module}.gz)
  set(module_bytes "#embed \"${module}.gz\" suffix(,)\n")

  # tests/web runs tests/tools/game_hashes.c in browsers, linked with the module's own objects.
  if(EVOCADE_TESTS)
    set(test_objects "")
    foreach(source tests/tools/game_hashes.c tests/support/random_rollout.c)
      evocade_compile_wasm(test_objects ${PROJECT_SOURCE_DIR}/${source} -Os)
    endforeach()
    add_custom_command(
      OUTPUT ${web_directory}/game_hashes.wasm
      COMMAND ${EVOCADE_WASM_COMPILER} ${web_link_flags} ${test_objects} ${web_objects}
              -o ${web_directory}/game_hashes.wasm
      DEPENDS ${test_objects} ${module}
      VERBATIM)
    add_custom_target(web_game_hashes ALL DEPENDS ${web_directory}/game_hashes.wasm)
    add_dependencies(web_game_hashes evocade_web_module)
  endif()

  # tools/tidy.py reads this, because custom commands are not in compile_commands.json.
  list(JOIN web_flags " " flags)
  set(entries "")
  foreach(source ${web_only_sources})
    string(CONCAT entry "{\"directory\": \"${PROJECT_SOURCE_DIR}\", \"command\": \"clang ${flags} "
                        "-c ${source}\", \"file\": \"${PROJECT_SOURCE_DIR}/${source}\"}")
    list(APPEND entries "${entry}")
  endforeach()
  list(JOIN entries ",\n" entries)
  file(GENERATE OUTPUT ${web_directory}/compile_commands.json CONTENT "[${entries}]\n")
endif()

# A page's content security policy allows the project's scripts, by their digests, and no other.
set(digests "")
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/web/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  file(SHA256 ${script} digest)
  string(REGEX REPLACE "(..)" "\\\\x\\1" digest ${digest})
  string(APPEND digests "{.name = \"sha256\", .text = \"${digest}\", .size = 32},\n")
endforeach()
file(CONFIGURE OUTPUT ${web_directory}/module.c @ONLY CONTENT [[
#include "base/files.h"
static const unsigned char module[] = {
@module_bytes@0};
const evc_embedded_file evc_web_module = {.text = (const char *)module, .size = sizeof module - 1};
const evc_embedded_file evc_web_script_digests[] = {
@digests@{}};
]])
# A separate target lets the rest of the viewer compile while the module does.
add_library(evocade_web_data OBJECT ${web_directory}/module.c)
target_include_directories(evocade_web_data
                           PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/base/include)
if(has_web_module)
  add_dependencies(evocade_web_data evocade_web_module)
  set_source_files_properties(${web_directory}/module.c PROPERTIES OBJECT_DEPENDS ${module}.gz)
endif()
target_sources(evocade_viewer PRIVATE $<TARGET_OBJECTS:evocade_web_data>)
