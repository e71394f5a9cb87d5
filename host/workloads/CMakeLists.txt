add_subdirectory(fractal)
add_subdirectory(vector)
