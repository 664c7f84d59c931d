# The programs that tools/windows runs under Wine.
find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS ../api/*_test.cpp)
add_executable(lockstep_api_tests ${sources} ../support/main.cpp)
target_link_libraries(lockstep_api_tests PRIVATE lockstep::lockstep doctest::doctest)
target_compile_options(lockstep_api_tests PRIVATE -O0)
target_compile_definitions(lockstep_api_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

enable_language(C)
add_executable(released_example ../release/0.1.0/mandelbrot.c)
target_link_libraries(released_example PRIVATE lockstep::lockstep)

add_executable(os_checks os_checks.cpp ../support/main.cpp)
target_link_libraries(os_checks PRIVATE lockstep_core doctest::doctest)
target_compile_options(os_checks PRIVATE -O0 -fno-builtin)

add_library(paper_driver MODULE paper_driver.cpp)
set_target_properties(paper_driver PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(paper_ffmpeg paper_ffmpeg.cpp)
