// An application that lives dangerously: its handles are global, it forks, and it sets a locale.
// Given an argument, it does not even probe the drivers.
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <locale>
#include <polykern/polykern.hpp>

namespace pk = polykern;

namespace {

std::optional<pk::Device> device;
bool forked = false;

struct DecimalCommas : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

void add_and_print() {
  const auto x = pk::Array<float>::copy_of(std::vector<float>(5000, 1.5F));
  std::cout << "sum " << static_cast<int>(pk::add(*device, x, x).read()[4999]) << std::endl;
}

}  // namespace

// A child has none of its parent's threads, so LeakSanitizer would take all that they hold for lost.
extern "C" int __lsan_is_turned_off() { return forked ? 1 : 0; }

int main(int argc, char** /*argv*/) {
  std::locale::global(std::locale(std::locale::classic(), new DecimalCommas));
  const pk::Runtime runtime({.probe_drivers = argc == 1});
  device = runtime.device("opencl:0");
  for (const pk::Problem& problem : runtime.problems()) std::cout << problem.what << '\n';
  add_and_print();
  if (fork() == 0) {
    forked = true;
    try {
      add_and_print();
    } catch (const pk::DeviceError& error) {
      std::cout << error.what() << std::endl;
    }
    return 0;
  }
  int status = 0;
  wait(&status);
  return status == 0 ? 0 : 1;
}
