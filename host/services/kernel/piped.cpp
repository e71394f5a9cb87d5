#include "host/services/kernel/piped.hpp"

#include <fmt/core.h>

#include "host/io/byte_source.hpp"
#include "host/io/formats.hpp"
#include "host/services/kernel/inputs.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {

PipedInputs::PipedInputs(KernelJob original) : job(std::move(original)) {
  std::map<std::string, std::string> saved;
  for (std::vector<std::string>* texts : {&job.arguments, &job.cuda_arguments}) {
    for (std::string& text : *texts) {
      const std::string pipe = ArgumentFiles(text).input;
      if (pipe.empty()) continue;
      const bool keeps_extension = io::is_raw(pipe) || io::is_png(pipe);
      if (!io::is_pipe(pipe) || !(keeps_extension || io::is_typed_array_file(pipe))) continue;
      if (!folder_) folder_.emplace();
      const auto [file, is_new] = saved.emplace(
          pipe, (folder_->path() / fmt::format("piped-{}{}", saved.size() + 1,
                                               keeps_extension ? io::extension_of(pipe) : ".npy"))
                    .string());
      if (is_new) os::write_file(file->second, os::read_file(pipe));
      text.replace(text.find(':') + 1, pipe.size(), file->second);
    }
  }
}

}  // namespace polykern::services
