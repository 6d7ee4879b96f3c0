# What `cmake --install` lays out: the program, the libraries with their headers, a CMake package
# and a pkg-config file. A wheel takes only the component "python".
include(CMakePackageConfigHelpers)

if(TARGET evocade)
  # The serial OpenBLAS lies outside the loader's own directories.
  set_target_properties(evocade PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(SKBUILD)
    install(TARGETS evocade RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  else()
    install(TARGETS evocade)
    install(FILES ${PROJECT_BINARY_DIR}/evocade.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
  endif()
endif()

# Each library is exported by itself, with the pkg-config modules that it links, so that a project
# needs only the dependencies of those that it uses.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/evocade)
set(imports "")
foreach(name env agents render experiments viewer)
  if(NOT TARGET evocade_${name})
    continue()
  endif()
  install(TARGETS evocade_${name} EXPORT ${name} FILE_SET HEADERS)
  install(EXPORT ${name} NAMESPACE evocade:: DESTINATION ${package_directory})

  get_target_property(linked evocade_${name} LINK_LIBRARIES)
  set(needs "")
  foreach(library ${linked})
    if(library MATCHES "^PkgConfig::(.+)")
      string(APPEND needs " ${CMAKE_MATCH_1}=${${CMAKE_MATCH_1}_MODULE_NAME}")
    elseif(library MATCHES "^evocade::")
      string(APPEND needs " ${library}")
    endif()
  endforeach()
  string(APPEND imports "_evocade_import(${name}${needs})\n")
endforeach()

set(generated ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/evocadeConfig.cmake.in ${generated}/evocadeConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/evocadeConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/evocadeConfig.cmake ${generated}/evocadeConfigVersion.cmake
              cmake/EvocadeGame.cmake DESTINATION ${package_directory})

# Its paths start from the file's own directory, so that they hold under any --prefix.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/evocade-env.pc.in ${generated}/evocade-env.pc @ONLY)
install(FILES ${generated}/evocade-env.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
