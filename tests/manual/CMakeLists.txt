# polykern_manual_tests(<device> <page>...) runs the shell examples of those pages of docs/.
function(polykern_manual_tests device)
  foreach(page IN LISTS ARGN)
    add_test(NAME manual/${page} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh
      ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs/${page}.md ${device})
  endforeach()
endfunction()

polykern_manual_tests(openmp guides/arrays guides/fractals guides/host guides/life guides/linear-algebra guides/measuring
  guides/neighbours guides/recording guides/scaling guides/sort guides/transform reference/commands reference/files
  reference/formats reference/fractals reference/limits reference/translation)
polykern_manual_tests(opencl guides/build guides/devices guides/own-kernels guides/reports guides/troubleshooting)

if(POLYKERN_PYTHON)
  polykern_manual_tests("" tutorial/README)
  cmake_path(GET Python_EXECUTABLE PARENT_PATH python_folder)
  set_tests_properties(manual/tutorial/README PROPERTIES
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${python_folder};PYTHONPATH=set:${PROJECT_BINARY_DIR}/python")
endif()
