find_package(PNG REQUIRED)
find_package(Boost REQUIRED GLOBAL)
find_package(cereal REQUIRED)
find_package(GIF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedFont.cmake)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
add_custom_command(
    OUTPUT embedded_kernels.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=embedded_kernels.cpp
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    COMMENT "Embedding the kernels")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(api|jobs|jobs/commands|mpi)/[^/]+$")
list(FILTER sources EXCLUDE REGEX ${other_systems})
list(FILTER sources EXCLUDE REGEX "/signals\\.cpp$")  # the program's alone, since a library takes over no signal
add_library(lockstep_core STATIC ${sources} embedded_font.cpp embedded_kernels.cpp)
lockstep_build_by_folder(lockstep_core)
# It defines OpenCL C's keywords as macros.
set_source_files_properties(formula/elementary.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It defines functions that <cmath> declares.
set_source_files_properties(os/windows/mingw.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The same objects go into the program and into the shared library.
set_target_properties(lockstep_core PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(lockstep_core PUBLIC . include)
target_include_directories(lockstep_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR} PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(lockstep_core
    PUBLIC Boost::headers cereal::cereal fmt::fmt Threads::Threads
    PRIVATE PNG::PNG GIF::GIF ZLIB::ZLIB nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
            tomlplusplus::tomlplusplus ${MPFR_LIBRARY})
lockstep_link_opencl(lockstep_core)
if(WIN32)  # where libraries may be static, and so must name those that they need in turn
    find_package(libzip CONFIG REQUIRED GLOBAL)
    find_package(OpenEXR CONFIG REQUIRED GLOBAL)
    find_library(GMP_LIBRARY gmp REQUIRED)
    target_link_libraries(lockstep_core PRIVATE libzip::zip OpenEXR::OpenEXR ${GMP_LIBRARY} bcrypt setupapi ws2_32)
    if(MINGW AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)  # see os/windows/mingw.cpp
        target_link_options(lockstep_core INTERFACE LINKER:--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
    endif()
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(OpenEXR REQUIRED IMPORTED_TARGET GLOBAL OpenEXR)
    find_library(ZIP_LIBRARY zip REQUIRED)
    find_library(MD_LIBRARY md REQUIRED)
    target_link_libraries(lockstep_core PRIVATE ${ZIP_LIBRARY} ${MD_LIBRARY} PkgConfig::OpenEXR)
endif()

add_subdirectory(jobs)
add_subdirectory(api)
