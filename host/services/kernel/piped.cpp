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
      if (!text.starts_with("in:") && !text.starts_with("inout:")) continue;
      const std::size_t start = text.find(':') + 1;
      const std::string pipe =
          InputText(text.substr(start, text.starts_with("in:") ? std::string::npos : text.rfind(':') - start))
              .file;
      const bool keeps_extension = io::is_raw(pipe) || io::is_png(pipe);
      if (!io::is_pipe(pipe) || !(keeps_extension || io::is_typed_array_file(pipe))) continue;
      if (!folder_) folder_.emplace();
      const auto [file, is_new] = saved.emplace(
          pipe, folder_->path() / fmt::format("piped-{}{}", saved.size() + 1,
                                              keeps_extension ? io::extension_of(pipe) : ".npy"));
      if (is_new) os::write_file(file->second, os::read_file(pipe));
      text.replace(start, pipe.size(), file->second);
    }
  }
}

}  // namespace polykern::services
