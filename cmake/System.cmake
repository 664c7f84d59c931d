# What depends on the operating system.

# system_folder names the system's own folders under host/os and host/diagnostics. other_systems matches the rest.
if(WIN32)
    set(system_folder windows)
    set(other_systems "/host/(os|diagnostics)/(linux|posix)/")
    add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(system_folder linux)
    set(other_systems "/host/(os|diagnostics)/windows/")
else()
    message(FATAL_ERROR "Lockstep has no port to ${CMAKE_SYSTEM_NAME} yet; docs/systems.md lists what one needs")
endif()

if(MINGW)
    add_link_options(-static)  # GCC's own libraries, which Windows lacks
    # GCC takes the stack to be aligned for AVX, which Windows does not promise: GCC bug 54412.
    add_compile_options(-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
    # From -O2 on, GCC relies on the registers that its own copy of an inline function spares, though the linker may
    # take another file's copy.
    add_compile_options(-fno-ipa-ra)
endif()

# Writes a module definition file with the functions that HEADER declares, whose names match PATTERN.
function(lockstep_list_exports file library header pattern)
    file(READ ${header} text)
    string(REGEX MATCHALL "[ \n]${pattern}\\(" names "${text}")
    list(TRANSFORM names REPLACE "[ \n(]" "")
    list(REMOVE_DUPLICATES names)
    list(JOIN names "\n" names)
    file(CONFIGURE OUTPUT ${file} CONTENT "LIBRARY ${library}\nEXPORTS\n${names}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endfunction()

# On Windows, OpenCL.dll is loaded at the first call, so that the program starts without it.
function(lockstep_link_opencl target)
    if(MINGW)
        find_path(OpenCL_INCLUDE_DIR CL/cl.h REQUIRED)
        lockstep_list_exports(opencl.def OpenCL.dll ${OpenCL_INCLUDE_DIR}/CL/cl.h "cl[A-Z][A-Za-z0-9]*")
        add_custom_command(OUTPUT libopencl.a COMMAND ${CMAKE_DLLTOOL} -d opencl.def -y libopencl.a DEPENDS opencl.def)
        target_sources(${target} PRIVATE libopencl.a)
        target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
        target_link_libraries(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libopencl.a)
        return()
    endif()
    find_package(OpenCL REQUIRED)
    target_link_libraries(${target} PRIVATE OpenCL::OpenCL)
    if(MSVC)
        target_link_libraries(${target} PRIVATE delayimp)
        target_link_options(${target} INTERFACE /DELAYLOAD:OpenCL.dll)
    endif()
endfunction()
