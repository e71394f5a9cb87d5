#include "tools/command.hpp"

namespace polykern::cli {

// Each is defined in tools/commands/, in the file of its name or its workload's.
Command add_command();
Command bench_command();
Command cache_command();
Command compare_command();
Command devices_command();
Command doctor_command();
Command dot_command();
Command fractal_command();
Command matmul_command();
Command knn_command();
Command sort_command();
Command life_command();
Command peak_command();
Command reduce_command();
Command run_command();
Command report_command();
Command diff_command();
Command saxpy_command();
Command study_command();
Command tune_command();
Command sht_command();
Command worker_command();

std::vector<Command> commands() {
  // clang-format off
  return {
      devices_command(),
      doctor_command(),
      peak_command(),
      run_command(),
      compare_command(),
      fractal_command(),
      add_command(),
      saxpy_command(),
      dot_command(),
      reduce_command(),
      matmul_command(),
      life_command(),
      sort_command(),
      knn_command(),
      sht_command(),
      bench_command(),
      study_command(),
      tune_command(),
      report_command(),
      diff_command(),
      cache_command(),
      worker_command(),
  };
  // clang-format on
}

Option output_option(std::string help, Option::Kind kind) {
  return {"--output", "FILE", std::move(help), kind};
}

Option mpi_option() {
  return {"--mpi", "", "Work together with the other ranks that mpirun started", Option::Kind::toggle};
}

std::vector<Option> workload_options(std::vector<Option> own) {
  own.insert(own.end(),
             {{"--verify", "", "Check the result against the reference", Option::Kind::toggle},
              {"--variant", "NAME", "Force a kernel variant; plain always exists"},
              {"--set", "NAME=N", "Override one of the variant's parameters", Option::Kind::repeated},
              {"--precision", "f32|f64", "Compute in this type, converting inputs as they are loaded"}});
  return own;
}

}  // namespace polykern::cli
