find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockstep ${sources} ${PROJECT_SOURCE_DIR}/host/os/${system_folder}/signals.cpp)
target_include_directories(lockstep PRIVATE ..)
target_link_libraries(lockstep PRIVATE lockstep_jobs lockstep_explorer CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(lockstep PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}" LOCKSTEP_MPI_MODULE="../lib/lockstep/mpi.so")
lockstep_optimise_little(lockstep)
lockstep_build_by_folder(lockstep)

if(WIN32)
    if(MSVC)
        target_sources(lockstep PRIVATE lockstep.manifest)
    else()
        enable_language(RC)
        target_sources(lockstep PRIVATE lockstep.rc)
    endif()
    # As much stack as Linux gives, for formulas that nest deeply.
    target_link_options(lockstep PRIVATE $<IF:$<BOOL:${MSVC}>,/STACK:8388608,-Wl$<COMMA>--stack=8388608>)
    return()
endif()

# The program describes itself, so that these never lag behind its commands.
add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/lockstep.1 ${PROJECT_BINARY_DIR}/lockstep.bash
    COMMAND lockstep --man-page > ${PROJECT_BINARY_DIR}/lockstep.1
    COMMAND lockstep --bash-completion > ${PROJECT_BINARY_DIR}/lockstep.bash
    DEPENDS lockstep
    COMMENT "Writing the man page and the bash completion")
add_custom_target(lockstep_manual ALL DEPENDS ${PROJECT_BINARY_DIR}/lockstep.1 ${PROJECT_BINARY_DIR}/lockstep.bash)
