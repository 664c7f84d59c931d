file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_jobs STATIC ${sources})
set_target_properties(lockstep_jobs PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(lockstep_jobs PUBLIC lockstep_core nlohmann_json::nlohmann_json)
lockstep_optimise_little(lockstep_jobs)
lockstep_build_by_folder(lockstep_jobs)
target_compile_definitions(lockstep_jobs PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
