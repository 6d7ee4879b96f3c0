# Helpers that define the project's own libraries.

# evocade_add_sources(<name> [HEADERS <file>...] [SOURCES <file>...] [KERNELS <file>...]) adds files
# of the calling directory to evocade::<name>. HEADERS are installed, and KERNELS are compiled once
# for each instruction set.
function(evocade_add_sources name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;SOURCES;KERNELS")
  target_sources(evocade_${name} PRIVATE ${arg_SOURCES}
                 PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${arg_HEADERS})
  if(arg_KERNELS)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME directory)
    evocade_add_variants(evocade_${name} ${directory}_kernels SOURCES ${arg_KERNELS})
  endif()
endfunction()

# evocade_add_library(<name> ...) defines evocade::<name> from the files of evocade_add_sources.
function(evocade_add_library name)
  add_library(evocade_${name} STATIC)
  add_library(evocade::${name} ALIAS evocade_${name})
  set_target_properties(evocade_${name} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME evocade-${name})
  target_include_directories(evocade_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  evocade_add_sources(${name} ${ARGN})
endfunction()

# evocade_embed(<target> <symbol> <directory>) compiles in every file under data/<directory>, as
# `const evc_embedded_file <symbol>[]` (see base/files.h).
function(evocade_embed target symbol directory)
  set(root ${PROJECT_SOURCE_DIR}/data/${directory})
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
  list(SORT names COMPARE NATURAL)
  set(arrays "")
  set(rows "")
  foreach(name ${names})
    string(MAKE_C_IDENTIFIER "file_${name}" array)
    cmake_path(REMOVE_EXTENSION name LAST_ONLY OUTPUT_VARIABLE stem)
    string(APPEND arrays
           "static const unsigned char ${array}[] = {\n#embed \"${root}/${name}\" suffix(,)\n0};\n")
    string(APPEND rows
           "{.name = \"${stem}\", .text = (const char *)${array}, .size = sizeof ${array} - 1},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "#include \"base/files.h\"\n@arrays@const evc_embedded_file @symbol@[] = {\n@rows@{}};\n")
  target_sources(${target} PRIVATE ${source})
endfunction()
