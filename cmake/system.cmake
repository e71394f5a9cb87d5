# What differs between building for Linux and for Windows.

# Drops from a list of sources those in the other system's folders.
function(polykern_keep_this_system list)
  set(other windows)
  if(WIN32)
    set(other linux)
  endif()
  list(FILTER ${list} EXCLUDE REGEX "/(os|support)/${other}/")
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# Gives a program UTF-8 arguments, and as large a stack as it has on Linux.
function(polykern_program target)
  if(WIN32)
    target_link_libraries(${target} PRIVATE polykern-manifest)
    target_link_options(${target} PRIVATE LINKER:--stack,8388608)
  endif()
endfunction()

if(WIN32)
  enable_language(RC)
  add_library(polykern-manifest OBJECT runtime/os/windows/program.rc)
  # A program finds DLLs only beside itself.
  set(POLYKERN_MODULE_FOLDER ${PROJECT_BINARY_DIR})
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_compile_definitions(_WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN _USE_MATH_DEFINES)
  # g++ does not align the AVX vectors that it spills (GCC bug 54412). A folder has more sections than plain COFF holds.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-muse-unaligned-vector-move,-mbig-obj>")
  # It keeps values in registers that its own copy of an inline function spares, and the linker may choose another copy.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-ipa-ra>)
else()
  set(POLYKERN_MODULE_FOLDER ${PROJECT_BINARY_DIR}/modules)
endif()

# libstdc++ 12.1 and 12.2 take the text of a path for Latin-1, though they write it as UTF-8 (GCC bug 95048). The
# build sees a copy of that header with the one line corrected.
if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
  find_file(POLYKERN_PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(READ ${POLYKERN_PATH_HEADER} header)
  string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>"
    header "${header}")
  file(CONFIGURE OUTPUT corrected/bits/fs_path.h CONTENT "@header@" @ONLY)
  include_directories(SYSTEM ${PROJECT_BINARY_DIR}/corrected)
endif()
