# The native code that tools/speed/run times Lockstep against. It is built only on request, and for this machine.
find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
    add_executable(yardsticks EXCLUDE_FROM_ALL yardsticks.cpp)
    target_include_directories(yardsticks SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
    target_compile_options(yardsticks PRIVATE -march=native)
    target_link_libraries(yardsticks PRIVATE OpenMP::OpenMP_CXX)
endif()

add_executable(small_calls small_calls.cpp)
target_link_libraries(small_calls PRIVATE lockstep::lockstep)
