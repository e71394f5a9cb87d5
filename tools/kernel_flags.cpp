#include "kernel_flags.hpp"

#include <polykern/process.hpp>
#include <ranges>

#include "flag_names.hpp"

namespace polykern::cli {
namespace {

KernelJob job_of_flags(const Invocation& invocation, const std::vector<std::string>& files) {
  const auto tolerance = [&](const std::string& name) {
    if (invocation.real(name) < 0) throw InputError(flag_of(name) + " cannot be negative");
    return invocation.has(name) ? std::optional(invocation.real(name)) : std::nullopt;
  };
  KernelJob job{.file = files.front(),
                .more_files = {files.begin() + 1, files.end()},
                .kernel = invocation.text("kernel"),
                .global = invocation.text("global"),
                .local = invocation.text("local"),
                .offset = invocation.text("offset"),
                .let = invocation.assignments("let", "NAME=N"),
                .arguments = invocation.texts("arguments"),
                .build = invocation.build_options(),
                .tuned = invocation.has("tuned"),
                .steps = invocation.count("steps", 1, 1),
                .seed = invocation.count("seed", 1),
                .cuda_shared = invocation.text("cuda_shared"),
                .tolerance = {tolerance("rtol"), tolerance("atol")},
                .diff_image = invocation.text("diff_image"),
                .check = invocation.has("check"),
                .debug = invocation.has("debug"),
                .oclgrind = invocation.has("oclgrind"),
                .divide = invocation.list("divide"),
                .cuda = invocation.text("cuda"),
                .cuda_kernel = invocation.text("cuda_kernel"),
                .cuda_arguments = invocation.texts("cuda_arguments")};
  if (invocation.has("timeout")) job.timeout = invocation.real("timeout");
  for (const std::string& text : invocation.texts("swap")) {
    const std::vector<std::string> names = Settings{{"swap", text}}.list("swap");
    if (names.size() != 2) throw InputError(fmt::format("--swap takes PARAM,PARAM, not \"{}\"", text));
    job.swap.emplace_back(names[0], names[1]);
  }
  for (const auto& [name, format] : invocation.assignments("image", "PARAM=FORMAT")) job.image[name] = format;
  for (const auto& [name, path] : invocation.assignments("expect", "PARAM=FILE")) job.expect[name] = path;
  for (const auto& [name, method] : invocation.assignments("compare_by_sum", "PARAM=sum")) {
    const std::optional<DType> type = dtype_named(method);
    if (method == "sum") {
      job.compare_by_sum.push_back(name);
    } else if (type && *type < DType::c64) {
      job.compare_as[name] = *type;
    } else {
      throw InputError(
          fmt::format("--compare-by takes {0}=sum or a type such as {0}=f32, not \"{1}\"", name, method));
    }
  }
  return job;
}

// What the flags leave out is as it was recorded.
KernelJob filled_in(KernelJob job, const KernelJob& saved) {
  job.kernel = saved.kernel;
  job.defaults = saved.defaults;
  if (!job.local.empty()) std::erase(job.defaults, "local");
  for (const auto& [name, value] : job.build.defines) std::erase(job.defaults, name);
  for (const auto member : {&KernelJob::global, &KernelJob::local, &KernelJob::offset}) {
    if ((job.*member).empty()) job.*member = saved.*member;
  }
  job.build.defines.insert(job.build.defines.begin(), saved.build.defines.begin(), saved.build.defines.end());
  if (job.build.opencl_options.empty()) job.build.opencl_options = saved.build.opencl_options;
  if (!job.arguments.empty()) return job;  // to which the recorded result does not belong
  job.arguments = saved.arguments;
  job.image.insert(saved.image.begin(), saved.image.end());
  if (job.expect.empty() && job.steps == 1) job.expect = saved.expect;
  job.before = saved.before;
  return job;
}

}  // namespace

std::vector<Setting> with_kernel_settings(std::vector<Setting> own) {
  own.insert(
      own.begin(),
      {{"file", "FILE",
        "OpenCL C, or CUDA if it ends in .cu. Several are one program, in order. Or a folder from `capture`",
        Kind::repeated, true},
       {"kernel", "NAME", "Which kernel, if the file has several"},
       {"global", "X[,Y[,Z]]", "Work-items along each axis; never padded"},
       {"local", "X[,Y[,Z]]", "Work-items in a work-group (default: the driver's choice)"},
       {"offset", "X[,Y[,Z]]", "The first work-item's global id"},
       {"let", "NAME=N", "Name a size without making it a macro. Sizes may name integer parameters too",
        Kind::repeated},
       {"arguments",
        "ARG",
        "One for each parameter: in:FILE[:TYPE][:SHAPE], out:FILE:TYPE:SHAPE, inout:FILE:OUTFILE, "
        "random:TYPE:SHAPE[:LO..HI], "
        "scratch:TYPE:SHAPE, same:PARAM, local:BYTES, sampler:MODES, null, numbers, or a struct's fields as "
        "a=1,b=2",
        Kind::repeated,
        false,
        {"in:", "out:", "inout:", "random:", "scratch:", "same:", "local:", "sampler:", "null"}},
       {"image", "PARAM=FORMAT", "An image's channel order or packing, such as bgra or rgb565",
        Kind::repeated},
       {"defines", "NAME=VALUE", "Define a macro, which sizes and integer arguments may use too",
        Kind::repeated},
       {"include_folders", "FOLDER", "Look here for included files", Kind::repeated},
       {"expect", "PARAM=FILE", "The right answer for an output", Kind::repeated},
       {"rtol", "X", "Relative tolerance for floats (default 1e-5; for f64, 1e-12)"},
       {"atol", "X", "Absolute tolerance (default: that much of the largest value)"},
       {"compare_by_sum", "PARAM=sum",
        "Compare only the sum of an output whose order may vary. With PARAM=f32 or the like, compare its "
        "bytes as that type",
        Kind::repeated},
       {"steps", "N", "Launch this many times, with the data staying on the device"},
       {"swap", "PARAM,PARAM", "Exchange two arrays between steps", Kind::repeated},
       {"seed", "N", "For random arguments (default 1)"},
       {"check", "",
        "Find writes past either end of a buffer or to an input, and outputs that are never written. With "
        "`run -d serial`, a bad access or barrier, by line",
        Kind::toggle},
       {"opencl_options", "TEXT", "Options for the OpenCL compiler"},
       {"cuda_options", "TEXT", "Options for NVRTC"},
       {"cuda_shared", "BYTES", "Dynamic shared memory for a .cu kernel"},
       {"timeout", "SECONDS", "Give up on a device after this long (default 600)"}});
  return own;
}

KernelJob kernel_job(const Invocation& invocation, const std::vector<std::string>& files) {
  if (files.empty()) throw InputError("a file is required: the kernel's source, in OpenCL C or CUDA");
  if (!names_capture(files.front())) return job_of_flags(invocation, files);
  const std::vector<SavedLaunch> launches = saved_launches(invocation, files);
  if (launches.size() == 1) return launches.front().job;
  throw InputError(fmt::format("{} has {} launches: choose one with --kernel, or name its folder, such as {}",
                               files.front(), launches.size(), launches.front().folder.string()));
}

std::vector<SavedLaunch> saved_launches(const Invocation& invocation, const std::vector<std::string>& files) {
  std::vector<SavedLaunch> launches = load_capture(files.front(), invocation.text("kernel"));
  for (SavedLaunch& launch : launches) {
    std::vector<std::string> sources(files.begin() + 1, files.end());
    if (sources.empty()) sources = {launch.job.file.string()};
    launch.job = filled_in(job_of_flags(invocation, sources), launch.job);
  }
  return launches;
}

std::vector<Device> devices_for(Invocation& invocation, bool needs_cuda) {
  const Runtime& runtime = invocation.runtime();
  const std::string selector = invocation.selector("all");
  std::vector<Device> devices = runtime.devices(selector), named;
  for (const auto& part : std::views::split(selector, ',')) {
    const std::string one(part.begin(), part.end());
    if (one != "all") std::ranges::copy(runtime.devices(one), std::back_inserter(named));
  }
  const auto is_first_choice = [&](const Device& device) {
    return needs_cuda ? device.info().capabilities().builds_cuda : device.info().runs_kernels();
  };
  // `all` leaves out the host, unless it has nothing else.
  if (std::ranges::any_of(devices, is_first_choice))
    std::erase_if(devices, [&](const Device& device) {
      return !is_first_choice(device) && std::ranges::count(named, device) == 0;
    });
  return devices;
}

bool may_add_host(const Invocation& invocation, const KernelJob& job, const std::vector<Device>& devices) {
  return invocation.selector("all") == "all" && language_of(job.files()) == Language::opencl &&
         devices.front().info().runs_kernels();
}

std::string without_log(const MissingFeature& refusal) {
  const std::string message = refusal.what();
  return message.substr(0, message.find(": "));
}

ExitStatus show_usage(Invocation& invocation, const std::vector<std::string>& files,
                      const MissingArguments& missing) {
  std::string start = "polykern run";
  for (const std::string& file : files) start += ' ' + shell_word(file);
  if (invocation.has("tuned")) start += " --tuned";
  for (const std::string name : {"defines", "include_folders", "opencl_options", "cuda_options"}) {
    for (const std::string& value : invocation.texts(name))
      start +=
          fmt::format(" {}{}{}", flag_of(name), name.ends_with("options") ? '=' : ' ', shell_word(value));
  }
  std::string usage;
  for (const auto& [kernel, signature, arguments] : missing.kernels) {
    usage += fmt::format("{}\n  {} --kernel {} --global SIZE{}{}\n", signature, start, shell_word(kernel),
                         arguments.empty() ? "" : " --arg ", fmt::join(arguments, " --arg "));
  }
  invocation.console.print(usage);
  invocation.console.add("usage", usage);
  if (invocation.has("global")) throw InputError("each parameter needs an --arg");
  return kDone;
}

}  // namespace polykern::cli
