# Builds Lockstep's library as a part of this project, from the git repository that LOCKSTEP_URL names.
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(lockstep GIT_REPOSITORY ${LOCKSTEP_URL} GIT_TAG ${LOCKSTEP_COMMIT})
FetchContent_MakeAvailable(lockstep)

add_executable(mandelbrot ../library/mandelbrot.cpp)
target_link_libraries(mandelbrot PRIVATE lockstep::lockstep)
