# The shared library exports the C interface and nothing else. The C++ interface is inline code over it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_library SHARED ${sources})
add_library(lockstep::lockstep ALIAS lockstep_library)
set_target_properties(lockstep_library PROPERTIES
    OUTPUT_NAME lockstep
    EXPORT_NAME lockstep
    SOVERSION 2  # raise it when a struct or a function of lockstep.h changes
    VERSION 2.${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(lockstep_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>)
target_compile_features(lockstep_library INTERFACE cxx_std_20)
target_link_libraries(lockstep_library PRIVATE lockstep_jobs)
if(WIN32)
    lockstep_list_exports(lockstep.def lockstep.dll ${PROJECT_SOURCE_DIR}/host/include/lockstep/lockstep.h
                          "lockstep_[a-z0-9_]+")
    target_sources(lockstep_library PRIVATE lockstep.def)
    # Visual Studio's name for the import library, which MinGW finds too. The program has the same name.
    set_target_properties(lockstep_library PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib PDB_NAME lockstep_dll)
else()
    # nodelete: a driver's threads cannot be stopped, so dlclose must not unload their code.
    target_link_options(lockstep_library PRIVATE
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed LINKER:-z,nodelete)
endif()
target_compile_definitions(lockstep_library PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
lockstep_build_by_folder(lockstep_library)
