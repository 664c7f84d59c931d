find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)
# Debian's NumPy belongs to the system's Python, whichever other one comes first on the PATH.
find_program(LOCKSTEP_PYTHON python3 HINTS /usr/bin REQUIRED)

set(environment
    LOCKSTEP=$<TARGET_FILE:lockstep>
    LOCKSTEP_TEST_DRIVERS=${CMAKE_CURRENT_BINARY_DIR}/drivers
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp:print_suppressions=0
    PYTHONDONTWRITEBYTECODE=1)
if(LOCKSTEP_SANITIZE)
    # LLVM, inside PoCL, replaces the signal stack that AddressSanitizer wants to free. GCC 12's guess at the
    # thread-local storage of loaded libraries is sometimes wrong, which crashes the search for leaks.
    list(APPEND environment LOCKSTEP_SANITIZED=1
         ASAN_OPTIONS=use_sigaltstack=0:intercept_tls_get_addr=0:allocator_may_return_null=1)
endif()

# The library's tests: one program, and one CTest test for each folder that mirrors host/.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/api/[^/]+$")
add_executable(lockstep_tests ${sources})
lockstep_build_by_folder(lockstep_tests)
target_include_directories(lockstep_tests PRIVATE .)
target_link_libraries(lockstep_tests PRIVATE lockstep_core doctest::doctest rapidcheck ZLIB::ZLIB mpfr)
target_compile_options(lockstep_tests PRIVATE -O0)  # they spend their time in the library, and in compiling
target_compile_definitions(lockstep_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           LOCKSTEP_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

file(GLOB_RECURSE folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders api)
foreach(folder IN LISTS folders)
    add_test(NAME ${folder} COMMAND lockstep_tests --source-file=*/tests/${folder}/*)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
endforeach()

# The public interface's tests see only what a caller sees: the public headers and the shared library.
file(GLOB sources CONFIGURE_DEPENDS api/*_test.cpp)
add_executable(lockstep_api_tests ${sources} support/main.cpp)
target_link_libraries(lockstep_api_tests PRIVATE lockstep::lockstep doctest::doctest)
target_compile_options(lockstep_api_tests PRIVATE -O0)
target_compile_definitions(lockstep_api_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
add_test(NAME api COMMAND lockstep_api_tests)
set_tests_properties(api PROPERTIES ENVIRONMENT "${environment};LOCKSTEP_CACHE_DIR=;LOCKSTEP_CONFIG_DIR=")

# The first release's C example must go on compiling.
enable_language(C)
add_executable(released_example release/0.1.0/mandelbrot.c)
target_link_libraries(released_example PRIVATE lockstep::lockstep)

# Without libFuzzer this is only compiled, which keeps it up to date.
add_library(fuzz_entry OBJECT fuzz/fuzz.cpp)
target_link_libraries(fuzz_entry PUBLIC lockstep_jobs)
if(LOCKSTEP_FUZZ)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()

# Drivers that misbehave on purpose, for the program's tests.
find_package(OpenCL REQUIRED)
foreach(driver fake_driver fault_layer)
    add_library(${driver} MODULE drivers/${driver}.cpp)
    target_include_directories(${driver} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_compile_definitions(${driver} PRIVATE CL_TARGET_OPENCL_VERSION=300)
    target_link_libraries(${driver} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${driver} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY drivers)
endforeach()
target_sources(fault_layer PRIVATE drivers/profiles.cpp drivers/trace.cpp drivers/watchdog.cpp)

# The program's tests: one CTest test for each file.
file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    string(REPLACE "test_" "program." name ${module})
    add_test(NAME ${name} COMMAND ${LOCKSTEP_PYTHON} -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/program)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1200)
endforeach()

# A new build has no record of the tests' times, and a long one that starts last leaves the other cores idle.
set_tests_properties(program.release program.spreading program.manual program.report program.explorer_mandelbrot
                     program.explorer_life program.mc life montecarlo PROPERTIES COST 1000)

# The Python package's tests. An interpreter that was built without the sanitizers cannot load a library with them.
if(NOT LOCKSTEP_SANITIZE)
    add_test(NAME python COMMAND ${LOCKSTEP_PYTHON} -m pytest -ra python/tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(python PROPERTIES TIMEOUT 1200 ENVIRONMENT
        "${environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python;LOCKSTEP_CACHE_DIR=;LOCKSTEP_CONFIG_DIR=")
endif()
