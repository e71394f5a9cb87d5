// Python, linked with the sanitizers.
#include <Python.h>

// Python and numpy leave most of their memory to the system.
extern "C" int __lsan_is_turned_off() { return 1; }  // NOLINT(bugprone-reserved-identifier)

int main(int argc, char** argv) { return Py_BytesMain(argc, argv); }
