# A module, so that the program neither needs MPI nor pays for loading it until a launcher starts it.
option(LOCKSTEP_MPI "Build MPI support if MPI is found" ON)
set(MPI_CXX_SKIP_MPICXX ON)
if(LOCKSTEP_MPI)
    find_package(MPI COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
    return()
endif()

add_library(lockstep_mpi MODULE wire.cpp)
target_link_libraries(lockstep_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(lockstep_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lockstep)
add_dependencies(lockstep lockstep_mpi)
