# What `cpack` gives: a Debian package for each component of install.cmake, so that nobody has to install a compiler, MPI
# or a BLAS to get the command. The cuBLAS and CUB peers need a toolkit that Debian does not track.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The polykern authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_docs.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})

get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL cuda-peers)

# polykern_debian_package(<component> <name> <description> [<field> <value>]...)
function(polykern_debian_package component name description)
  string(TOUPPER CPACK_DEBIAN_${component} prefix)
  set(${prefix}_PACKAGE_NAME ${name} PARENT_SCOPE)
  set(${prefix}_DESCRIPTION ${description} PARENT_SCOPE)
  while(ARGN)
    list(POP_FRONT ARGN field value)
    set(${prefix}_PACKAGE_${field} ${value} PARENT_SCOPE)
  endwhile()
endfunction()

function(polykern_debian_control component name line)
  file(WRITE ${PROJECT_BINARY_DIR}/debian/${component}/${name} "${line}\n")
  string(TOUPPER CPACK_DEBIAN_${component}_PACKAGE_CONTROL_EXTRA files)
  set(${files} ${${files}} ${PROJECT_BINARY_DIR}/debian/${component}/${name} PARENT_SCOPE)
endfunction()

set(same_version "(= ${PROJECT_VERSION}-${CPACK_DEBIAN_PACKAGE_RELEASE})")
get_target_property(soversion polykern SOVERSION)
set(library libpolykern${soversion})
set(needs_library DEPENDS "${library} ${same_version}")
# The first release had everything in `polykern`.
set(takes_over BREAKS "polykern (<< 0.2)" REPLACES "polykern (<< 0.2)")

polykern_debian_package(main polykern "The command, with its man page and completions."
  ${needs_library} RECOMMENDS "libpolykern-dev, polykern-doc"
  SUGGESTS "bash-completion, oclgrind, polykern-icd, polykern-mpi, polykern-peers")
# The loader is opened at run time, so no tool can find that it is needed. The worker's folder has no version in its name,
# so one minor version replaces another.
polykern_debian_package(library ${library} "The library, with its worker, its OpenCL driver and its recorder."
  SECTION libs DEPENDS "ocl-icd-libopencl1 | libopencl1" RECOMMENDS "pocl-opencl-icd | opencl-icd, g++ | c++-compiler"
  PROVIDES libpolykern CONFLICTS libpolykern BREAKS "polykern (<< 0.2)" REPLACES "libpolykern, polykern (<< 0.2)")
polykern_debian_package(c libpolykern-c1 "The library's interface for C, and for languages that call C."
  SECTION libs ${needs_library} ${takes_over})
polykern_debian_package(dev libpolykern-dev "The headers for C++ and C, the CMake package and the pkg-config file."
  SECTION libdevel DEPENDS "${library} ${same_version}, libpolykern-c1 ${same_version}" SUGGESTS polykern-doc ${takes_over})
polykern_debian_package(doc polykern-doc "The manual and its examples."
  SECTION doc ARCHITECTURE all ${takes_over})
polykern_debian_package(icd polykern-icd "Registers the OpenCL driver, so that every program sees its devices."
  SECTION libs ${needs_library} PROVIDES opencl-icd)
polykern_debian_package(mpi polykern-mpi "The module behind --mpi and polykern::Cluster."
  ${needs_library} RECOMMENDS mpi-default-bin)
polykern_debian_package(peers polykern-peers "The modules with which bench --peers measures OpenBLAS, CLBlast and OpenACC."
  ${needs_library})

# CPack's own shlibs files would come with a warning for each module.
polykern_debian_control(library shlibs "libpolykern ${soversion} ${library} (>= ${PROJECT_VERSION})")
polykern_debian_control(c shlibs "libpolykern-c 1 libpolykern-c1 (>= ${PROJECT_VERSION})")
polykern_debian_control(library triggers "activate-noawait ldconfig")
polykern_debian_control(c triggers "activate-noawait ldconfig")
polykern_debian_control(icd conffiles /etc/OpenCL/vendors/polykern.icd)

include(CPack)
