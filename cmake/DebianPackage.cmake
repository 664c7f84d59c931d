# `cpack` in the build folder makes a .deb of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Lockstep project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Runs Mandelbrot, Monte Carlo, Life and array jobs on a GPU or a CPU, and checks
them against a serial reference. This package has the program, the shared
library, and its C and C++ headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Every driver provides opencl-icd. With none installed, apt takes the first choice.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, bash-completion")
include(CPack)
