# What `cmake --install` puts where. Nothing installed names the prefix, so the tree may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS lockstep_library EXPORT lockstep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY host/include/lockstep TYPE INCLUDE)
install(FILES ${LOCKSTEP_FONT_NOTICE} RENAME DejaVu-copyright TYPE DOC)

# The library's own dependencies are private, so the exported target is the whole CMake package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lockstep)
install(EXPORT lockstep NAMESPACE lockstep:: FILE lockstep-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lockstep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/lockstep-config.cmake ${PROJECT_BINARY_DIR}/lockstep-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lockstep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(LOCKSTEP_BUILD_PROGRAM)
    install(TARGETS lockstep)
    if(TARGET lockstep_mpi)
        install(TARGETS lockstep_mpi DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/lockstep)  # where the program looks
    endif()
    if(TARGET lockstep_manual)
        install(FILES ${PROJECT_BINARY_DIR}/lockstep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
        install(FILES ${PROJECT_BINARY_DIR}/lockstep.bash RENAME lockstep
                DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    endif()
    install(FILES README.md CHANGELOG.md TYPE DOC)
    install(DIRECTORY docs examples TYPE DOC)
endif()
