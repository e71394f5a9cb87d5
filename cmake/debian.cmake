# What `cpack` gives: polykern, polykern-icd, and polykern-mpi and polykern-peers where those were built, so that nobody has to
# install MPI or a BLAS to get the command. The cuBLAS and CUB peers need a toolkit that Debian does not track.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The polykern authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL cuda-peers)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME polykern)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command, the library and its headers.")
# The loader is opened at run time, so no tool can find that it is needed.
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, g++ | c++-compiler")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "bash-completion, oclgrind, polykern-icd, polykern-mpi, polykern-peers")

set(CPACK_DEBIAN_ICD_DESCRIPTION "Registers polykern's OpenCL driver, so that every program sees CUDA devices and the CPU through it.")
set(CPACK_DEBIAN_ICD_PACKAGE_DEPENDS "polykern (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_ICD_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_MPI_DESCRIPTION "The module behind --mpi and polykern::Cluster.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "polykern (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS mpi-default-bin)
set(CPACK_DEBIAN_PEERS_DESCRIPTION "The modules with which bench --peers measures OpenBLAS, CLBlast and OpenACC.")
set(CPACK_DEBIAN_PEERS_PACKAGE_DEPENDS "polykern (= ${PROJECT_VERSION})")

include(CPack)
