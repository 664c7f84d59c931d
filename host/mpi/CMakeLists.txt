# A module, so that the program neither needs MPI nor pays for loading it until a launcher starts it.
cmake_dependent_option(LOCKSTEP_MPI "Build MPI support if MPI is found" ON "NOT WIN32;NOT CMAKE_CROSSCOMPILING" OFF)
set(MPI_CXX_SKIP_MPICXX ON)
if(NOT LOCKSTEP_MPI)
    return()
endif()

# FindMPI trusts a compiler wrapper whose headers are missing, and then stops the whole configuration. So the wrapper
# must first show that it finds them. Neither check leaves a failure in the cache.
find_program(wrapper NAMES ${MPI_CXX_COMPILER} mpicxx mpic++ mpiicpx HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin NO_CACHE)
set(failure 0)
if(wrapper)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/has_header.cpp "#include <mpi.h>\n")
    execute_process(COMMAND ${wrapper} -E ${CMAKE_CURRENT_BINARY_DIR}/has_header.cpp
                    RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
endif()
if(failure EQUAL 0)
    find_package(MPI QUIET COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
    get_cmake_property(entries CACHE_VARIABLES)
    foreach(entry IN LISTS entries)
        get_property(help CACHE ${entry} PROPERTY HELPSTRING)
        if(entry MATCHES "^MPI(EXEC)?_" AND NOT help MATCHES "command line")
            unset(${entry} CACHE)
        endif()
    endforeach()
    # The launcher's log level hides a notice, and a warning would alarm those who never wanted MPI.
    execute_process(COMMAND ${CMAKE_COMMAND} -E echo
                    "note: MPI support is off, because no MPI library with its headers was found (Debian: libopenmpi-dev)")
    return()
endif()

add_library(lockstep_mpi MODULE mpi_transport.cpp)
target_include_directories(lockstep_mpi PRIVATE ..)
target_link_libraries(lockstep_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(lockstep_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lockstep)
add_dependencies(lockstep lockstep_mpi)
