// The helper in which the library runs whatever may crash or hang.
#include <cstdio>
#include <polykern/process.hpp>

int main(int argc, char** argv) {
  if (argc == 3) polykern::serve_worker(argv[2]);
  std::fputs("polykern starts this program itself\n", stderr);
  return 2;
}
