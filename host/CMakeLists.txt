add_subdirectory(io)
