# Lays the package out as a wheel has it, of links, so that PYTHONPATH=BUILD/python finds it. setup.py copies the
# library, the header that declares its structs, and the program from here.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lockstep)
file(MAKE_DIRECTORY ${package}/bin ${package}/lib)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lockstep lockstep/*.py lockstep/py.typed)
foreach(entry IN LISTS entries ITEMS _frontend)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lockstep/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/host/include/lockstep/lockstep.h ${package}/lib/lockstep.h SYMBOLIC)
file(CREATE_LINK ${LOCKSTEP_FONT_NOTICE} ${package}/lib/DejaVu-copyright SYMBOLIC)
file(CREATE_LINK ../../../bin/lockstep ${package}/bin/lockstep SYMBOLIC)
file(CREATE_LINK ../../../lib/liblockstep.so.2 ${package}/lib/liblockstep.so.2 SYMBOLIC)
