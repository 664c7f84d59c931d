# Options for every target of this project.

# For a target that computes nothing, which then builds sooner: under the sanitizers, several times.
function(lockstep_optimise_little target)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> $<$<BOOL:${LOCKSTEP_SANITIZE}>:-O0>)
    endif()
endfunction()

if(MSVC)
    # Since Visual Studio 2022, /fp:precise contracts nothing. 4068 and 5030 are about other compilers' hints.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/fp:precise;/utf-8;/bigobj;/Zc:preprocessor;/Zc:__cplusplus;/W3;/wd4068;/wd5030>")
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
    return()
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    add_compile_options(-fno-fast-math)  # whatever the parent project wants for its own code
endif()
# A contracted multiply-add rounds once where the kernels round twice, so the references would differ from them.
add_compile_options(-ffp-contract=off)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wdouble-promotion
                    "$<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor;-Woverloaded-virtual;-Wold-style-cast>"
                    -Wimplicit-fallthrough -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # false alarms inside std::string: GCC bug 105329
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    add_compile_options(-Wno-psabi)  # notes on compilers of long ago
endif()
if(LOCKSTEP_WERROR)
    add_compile_options(-Werror)
endif()

if(LOCKSTEP_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()
