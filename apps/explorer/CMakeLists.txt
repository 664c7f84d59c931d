if(WIN32)
    find_package(httplib CONFIG REQUIRED)
    set(httplib httplib::httplib)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
    set(httplib PkgConfig::httplib)
endif()

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
add_custom_command(
    OUTPUT embedded_page.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${page} "-DFILES=${page_files}" -DOUTPUT=embedded_page.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedPage.cmake
    DEPENDS ${page_files} EmbedPage.cmake
    COMMENT "Embedding the explorer's page"
    VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_explorer STATIC ${sources} embedded_page.cpp)
target_include_directories(lockstep_explorer PUBLIC ..)
target_link_libraries(lockstep_explorer PUBLIC lockstep_core PRIVATE ${httplib} nlohmann_json::nlohmann_json)
lockstep_build_by_folder(lockstep_explorer)
