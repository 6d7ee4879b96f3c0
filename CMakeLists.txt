cmake_minimum_required(VERSION 4.4)
project(evocade VERSION 0.1.0 LANGUAGES C)

if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang"
            AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "Evocade requires GCC 16 or clang 22; ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
endif()

option(EVOCADE_ENV_ONLY "Build only the games, which need nothing but the C library" OFF)
option(EVOCADE_WEB "Build the WebAssembly module of web pages, if its toolchain is installed" ON)
option(EVOCADE_TESTS "Build the tests" OFF)
option(EVOCADE_BENCH "Build the benchmarks" OFF)
option(EVOCADE_WERROR "Treat warnings as errors" OFF)
set(EVOCADE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/EvocadeGame.cmake)
include(cmake/Libraries.cmake)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(${EVOCADE_MATHS_FLAGS} -fno-semantic-interposition -Wall -Wextra -Wshadow
                    -Wstrict-prototypes -Wvla -Wno-missing-field-initializers)
# clang 22 can drop the last iteration of a vectorised fmax or fmin reduction; test_flappy has one.
set(clang_flags -fno-builtin-fmax -fno-builtin-fmin -fno-builtin-fmaxf -fno-builtin-fminf)
add_compile_options("$<$<C_COMPILER_ID:Clang>:${clang_flags}>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${EVOCADE_WERROR})
if(EVOCADE_SANITIZE)
  add_compile_options(-fsanitize=${EVOCADE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${EVOCADE_SANITIZE})
endif()
if(EVOCADE_SANITIZE MATCHES fuzzer)
  # These two halt under every target but tests/fuzz/fuzz_snapshot.c, which says why.
  add_compile_options(-fsanitize-recover=float-cast-overflow,signed-integer-overflow)
endif()

add_subdirectory(env)
add_subdirectory(base)
if(NOT EVOCADE_ENV_ONLY)
  find_package(PkgConfig REQUIRED)
  foreach(directory agents render experiments viewer cli examples python)
    add_subdirectory(${directory})
  endforeach()
  include(cmake/Web.cmake)
endif()
include(cmake/Install.cmake)

if(EVOCADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EVOCADE_BENCH)
  add_subdirectory(bench)
endif()
