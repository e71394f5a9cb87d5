# polykern._core, the native half of the Python package. It sees only the library's public headers.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(polykern-python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN polykern ${sources})
polykern_configure(polykern-python)
polykern_compile_by_folder(polykern-python)
target_link_libraries(polykern-python PRIVATE polykern::polykern fmt::fmt)
set(package ${PROJECT_BINARY_DIR}/python/polykern)
set_target_properties(polykern-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_RPATH $ORIGIN/../.. INSTALL_RPATH $ORIGIN/lib)

if(SKBUILD)
  install(TARGETS polykern-python DESTINATION .)
  return()
endif()

# With PYTHONPATH=build/python, the package runs from the build folder, laid out as in the wheel.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/polykern polykern/*.py*  polykern/py.typed)
file(MAKE_DIRECTORY ${package}/bin)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/polykern/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../polykern ${package}/bin/polykern SYMBOLIC)
add_dependencies(polykern-python polykern-command)
