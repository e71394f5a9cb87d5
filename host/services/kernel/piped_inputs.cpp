#include "host/services/kernel/piped_inputs.hpp"

#include <fmt/core.h>

#include <map>

#include "host/io/byte_source.hpp"
#include "host/io/formats.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {

PipedInputs::PipedInputs(KernelJob original) : job(std::move(original)) {
  std::map<std::string, std::string> saved;
  for (std::vector<std::string>* texts : {&job.arguments, &job.cuda_arguments}) {
    for (std::string& text : *texts) {
      if (!text.starts_with("in:") && !text.starts_with("inout:")) continue;
      const std::size_t start = text.find(':') + 1;
      const std::string pipe =
          text.substr(start, text.starts_with("in:") ? std::string::npos : text.rfind(':') - start);
      if (!io::is_pipe(pipe) || !io::is_typed_array_file(pipe)) continue;
      if (!folder_) folder_.emplace();
      const auto [file, is_new] =
          saved.emplace(pipe, folder_->path() / fmt::format("piped-{}.npy", saved.size() + 1));
      if (is_new) os::write_file(file->second, os::read_file(pipe));
      text.replace(start, pipe.size(), file->second);
    }
  }
}

}  // namespace polykern::services
