# MPI is a module beside the program, so that a command without --mpi never loads it.
option(EVOCADE_MPI "Build the module for --mpi, if MPI is found" ON)
target_link_libraries(evocade_experiments PRIVATE ${CMAKE_DL_LIBS})
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/evocade)
set_property(SOURCE distributed/cluster.c PROPERTY COMPILE_DEFINITIONS
                                                EVC_MODULE_FOLDER="${from_program}")
if(EVOCADE_MPI AND NOT SKBUILD)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_library(evocade-mpi MODULE distributed/mpi_module.c)
  target_include_directories(evocade-mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(evocade-mpi PRIVATE MPI::MPI_C)
  set_target_properties(evocade-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(evocade_experiments evocade-mpi)
  install(TARGETS evocade-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/evocade)
endif()
