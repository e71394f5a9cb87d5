# polykern_manual_tests(<device> <page>...) runs the shell examples of those pages of docs/.
function(polykern_manual_tests device)
  foreach(page IN LISTS ARGN)
    add_test(NAME manual/${page} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh
      ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs/${page}.md ${device})
  endforeach()
endfunction()

polykern_manual_tests(openmp reference/files guides/arrays guides/fractals guides/host guides/life guides/linear-algebra
  guides/neighbours guides/sort guides/transform)
polykern_manual_tests(opencl guides/build guides/own-kernels guides/reports)
