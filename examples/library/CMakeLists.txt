cmake_minimum_required(VERSION 3.25)
project(lockstep_examples LANGUAGES C CXX)

if(NOT TARGET lockstep::lockstep)
    find_package(lockstep 0.1 REQUIRED)
endif()

add_executable(mandelbrot_c mandelbrot.c)
target_link_libraries(mandelbrot_c PRIVATE lockstep::lockstep)

add_executable(mandelbrot_cpp mandelbrot.cpp)
target_link_libraries(mandelbrot_cpp PRIVATE lockstep::lockstep)

add_executable(jobs jobs.cpp)
target_link_libraries(jobs PRIVATE lockstep::lockstep)
