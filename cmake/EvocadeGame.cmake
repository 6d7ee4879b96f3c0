# Compiling one source for each instruction set. This file is installed, for games from outside.

# No implicit fused multiply-add, which would change bits; the rest lets lane loops vectorise.
set(EVOCADE_MATHS_FLAGS -ffp-contract=off -fno-trapping-math -fno-math-errno -fopenmp-simd
    CACHE INTERNAL "")

# evocade_add_variants(<target> <name> SOURCES <file>... [DEFINITIONS <definition>...])
function(evocade_add_variants target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;DEFINITIONS")
  set(levels baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND levels avx2 avx512)
  endif()
  set(flags_avx2 -mavx2 -mbmi -mbmi2 -mfma)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   -mprefer-vector-width=512)
  foreach(level ${levels})
    set(variant ${name}_${level})
    add_library(${variant} OBJECT ${arg_SOURCES})
    set_target_properties(${variant} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(${variant} PRIVATE EVC_SIMD=${level} ${arg_DEFINITIONS})
    # GCC's jump threading turns a chain of ?: into masked stores, which are slow.
    target_compile_options(${variant} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-thread-jumps>)
    # Clang warns of each lane loop that a sanitizer or a small instruction set leaves scalar.
    target_compile_options(${variant} PRIVATE ${EVOCADE_MATHS_FLAGS} ${flags_${level}}
                           $<$<NOT:$<CONFIG:Debug>>:-O3> $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
    # Lane loops join conditions with & and |, which do not branch.
    target_compile_options(${variant} PRIVATE
                           $<$<C_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)
    target_include_directories(${variant} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${variant}>)
  endforeach()
endfunction()

# evocade_add_game(<name> <source>) builds lib<name>.so, for `evocade train ./lib<name>.so`.
function(evocade_add_game name source)
  add_library(${name} MODULE)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name}
                             PRIVATE $<TARGET_PROPERTY:evocade::env,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${name} PRIVATE m)
  evocade_add_variants(${name} ${name} SOURCES ${source})
endfunction()
