// Uses every public name of the release's headers, as a program written against it would. Never edit it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <polykern/interop.hpp>
#include <polykern/polykern.hpp>

namespace pk = polykern;
namespace fs = std::filesystem;

namespace {

int failures = 0;

void expect(bool holds, const char* what, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, what);
  ++failures;
}

#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

template <class Expected, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Expected&) {
    return true;
  }
  return false;
}

template <class T>
pk::Array<T> array_of(const std::vector<T>& values) {
  return pk::Array<T>::copy_of(values);
}

template <class T>
bool holds(const pk::AnyArray& array, const std::vector<T>& values) {
  return std::ranges::equal(array.as<T>().read(), values);
}

template <class Expected, class... Members>
constexpr bool all_are(const Members&...) {
  return (std::is_same_v<Expected, Members> && ...);
}

constexpr const char* kKernels = R"(
#ifndef SHIFT
#define SHIFT 0
#endif
kernel void scale(global const float* x, global float* y, float factor) {
  y[get_global_id(0)] = factor * x[get_global_id(0)] + SHIFT;
}
kernel void reverse(global float* x, local float* spare) {
  spare[get_local_id(0)] = x[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_local_id(0)] = spare[get_local_size(0) - 1 - get_local_id(0)];
})";

void types() {
  using enum pk::DType;
  std::string names;
  std::size_t bytes = 0;
  for (const pk::DType type : {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, c64, c128}) {
    names += pk::name_of(type);
    bytes += pk::size_of(type);
    EXPECT(pk::dtype_named(pk::name_of(type)) == type);
  }
  EXPECT(names == "i8u8i16u16i32u32i64u64f16f32f64c64c128" && bytes == 68 && pk::size_of(opaque) == 1);
  EXPECT(!pk::dtype_named("banana"));
  static_assert(pk::dtype_of<std::uint16_t> == u16 && pk::dtype_of<pk::Half> == f16 &&
                pk::dtype_of<pk::Sampler> == opaque);
  EXPECT(pk::Half(1.5).bits == 0x3e00 && static_cast<float>(pk::Half(1.5)) == 1.5F && pk::Half().bits == 0);
  EXPECT(!pk::version().empty());
  for (const pk::LogLevel level :
       {pk::LogLevel::debug, pk::LogLevel::info, pk::LogLevel::warning, pk::LogLevel::off})
    pk::set_log_level(level);
}

template <class... Errors>
void errors() {
  static_assert(std::is_base_of_v<std::runtime_error, pk::Error>);
  EXPECT((throws<pk::Error>([] { throw Errors("cause"); }) && ...));
}

void arrays(const pk::Device& device) {
  EXPECT(pk::AnyArray().dtype() == pk::DType::f32 && pk::AnyArray().shape() == pk::Shape{0});
  const pk::AnyArray any(pk::DType::u8, {2, 2});
  any.write_bytes()[3] = std::byte{7};
  any.prefetch(device);
  EXPECT(any.size() == 4 && any.size_bytes() == 4 && any.read_bytes()[3] == std::byte{7});
  EXPECT(holds<double>(any.clone().reshaped({4}).converted(pk::DType::f64), {0, 0, 0, 7}));
  EXPECT(throws<pk::InputError>([&] { any.as<float>(); }));

  EXPECT(pk::Array<int>().size() == 0 && pk::Array<int>(pk::Shape{2, 3}).size() == 6 &&
         pk::Array<int>({5}).size() == 5);
  std::vector<int> values{1, 2, 3, 4};
  const pk::Array<int> copy = pk::Array<int>::copy_of(values, {2, 2}).clone().reshaped({4});
  pk::Array<int>::borrow(values).write()[0] = 9;
  EXPECT(values[0] == 9 && pk::Array<int>::borrow(std::as_const(values), {2, 2}).read()[0] == 9);
  const pk::HostView<const int> view = copy.read();
  EXPECT(view[0] == 1 && view.data() == view.begin() && view.end() - view.begin() == 4 && view.size() == 4);
  EXPECT(view.as<const char>().size() == 16 && pk::HostView<int>().empty());
}

void devices(const pk::Runtime& runtime) {
  const pk::Device serial = runtime.device("serial");
  const pk::Device opencl = runtime.device("opencl");
  const pk::Choice choice = runtime.automatic();
  EXPECT(choice.device == runtime.device() && !choice.reason.empty());
  EXPECT(runtime.devices().size() >= 3 && runtime.devices("serial,openmp").size() == 2);
  EXPECT(runtime.team("serial").members().at(0) == serial && pk::Team(serial).id() == "serial");
  EXPECT(pk::Team(std::vector{opencl, runtime.device("openmp")}).id() == opencl.info().id + "+openmp");
  EXPECT(pk::same_hardware(serial.info(), runtime.device("openmp").info()));
  EXPECT(throws<pk::UnsupportedError>([&] { runtime.device("opencl:99"); }));
  for (const pk::Problem& problem : runtime.problems())
    EXPECT(!problem.what.empty() && all_are<std::string>(problem.fix));

  std::string names;
  for (const auto backend :
       {pk::Backend::opencl, pk::Backend::cuda, pk::Backend::openmp, pk::Backend::serial})
    names += pk::name_of(backend);
  for (const auto type :
       {pk::DeviceType::cpu, pk::DeviceType::gpu, pk::DeviceType::accelerator, pk::DeviceType::other})
    names += pk::name_of(type);
  EXPECT(names == "openclcudaopenmpserialcpugpuacceleratorother");

  const pk::DeviceInfo& info = opencl.info();
  EXPECT(info.backend == pk::Backend::opencl && info.runs_kernels() &&
         serial.info().type == pk::DeviceType::cpu);
  EXPECT(all_are<std::string>(info.id, info.name, info.vendor, info.platform, info.api_version,
                              info.driver_version, info.architecture, info.uuid, info.pci_address));
  EXPECT(all_are<unsigned>(info.compute_units, info.clock_mhz, info.warp_width, info.vector_bytes));
  EXPECT(all_are<std::uint64_t>(info.memory_bytes, info.max_allocation_bytes, info.local_memory_bytes,
                                info.constant_memory_bytes, info.cache_bytes));
  EXPECT(all_are<std::size_t>(info.alignment_bytes, info.max_group_size, info.max_group_extents[2],
                              info.max_groups[2]));
  EXPECT(all_are<bool>(info.unified_memory, info.f16, info.f64, info.f32_denormals, info.f32_exact_division,
                       info.f32_fused_multiply_add, info.images));
  EXPECT(info.has_extension(info.extensions.at(0)) && !info.details.at(0).first.empty() &&
         info.compute_units > 0);
}

void launches(const pk::Device& device, const fs::path& file) {
  const pk::Extents cube(2, 3, 4);
  EXPECT(cube.rank() == 3 && cube[2] == 4 && cube.data()[1] == 3 && pk::Extents(2, 3) != cube &&
         pk::Extents().rank() == 0);
  const pk::BuildOptions options{.defines = {{"SHIFT", "1"}},
                                 .include_folders = {file.parent_path()},
                                 .opencl_options = "-w",
                                 .cuda_options = "",
                                 .language = pk::Language::opencl,
                                 .instantiations = {}};
  EXPECT(options.language != pk::Language::cuda);
  const pk::Program program = device.build("#include <kernels.cl>", options);
  EXPECT(program.kernel_names().size() == 2);
  EXPECT(throws<pk::InputError>([&] { program.kernel("absent"); }));
  EXPECT(throws<pk::BuildError>([&] { device.build("kernel void k(global int* x) { x[0] = absent; }"); }));

  const pk::Kernel scale = program.kernel("scale");
  const pk::KernelInfo& info = scale.info();
  EXPECT(info.name == "scale" && info.max_group_size > 0 &&
         all_are<std::size_t>(info.local_memory_bytes, info.private_memory_bytes) &&
         all_are<unsigned>(info.registers));
  const auto x = array_of<float>({1, 2});
  const pk::Array<float> y({2});
  const pk::Event event = scale.launch(pk::Range{.global = 2, .local = 2, .shared_bytes = 0, .timed = true},
                                       pk::in(x), pk::out(y), 3.0F);
  event.wait();
  pk::Event().wait();
  EXPECT(event.seconds() >= 0 && holds<float>(y, {4, 7}));
  program.kernel("reverse").launch({2, 2}, pk::inout(y), pk::local(8));
  EXPECT(holds<float>(y, {7, 4}));

  const float factor = 2;
  const std::vector<pk::Argument> arguments{
      pk::Argument(x, pk::Access::in), pk::Argument(y, pk::Access::out),
      pk::Argument(std::as_bytes(std::span(&factor, 1)), pk::DType::f32)};
  EXPECT(pk::inout(y).access() == pk::Access::inout && arguments[2].dtype() == pk::DType::f32 &&
         arguments[0].array().size() == 2);
  device.build_file(file).kernel("scale").launch({2, 2}, arguments);
  device.finish();
  EXPECT(holds<float>(y, {2, 4}));
  pk::SharedKernel(device, file, "scale", options).launch({2, 2}, arguments, {0, 1}, {});
  EXPECT(holds<float>(y, {3, 5}));
  EXPECT(throws<pk::CheckError>(
      [&] { scale.launch({2, 2}, pk::in(x), pk::out(pk::Array<float>({1})), 3.0F).wait(); }));

  const pk::Activity activity = device.activity();
  EXPECT(activity.launches >= 4 && activity.uploads > 0 && activity.uploaded_bytes > 0 &&
         activity.downloads > 0 && activity.downloaded_bytes > 0);
  EXPECT(all_are<std::uint64_t>(activity.compilations) && activity.build_seconds >= 0);
}

void images(const pk::Device& device) {
  using enum pk::Sampler::Addressing;
  EXPECT(std::ranges::count(std::array{none, clamp_to_edge, clamp, repeat, mirrored_repeat},
                            pk::Sampler().addressing) == 1);
  const pk::Kernel pick =
      device
          .build(
              "kernel void pick(read_only image2d_t from, sampler_t how, global float* to) {"
              "  to[0] = read_imagef(from, how, (int2)(5, 0)).x; }")
          .kernel("pick");
  const pk::Array<float> picked({1});
  pick.launch({1},
              pk::image(pk::in(array_of<std::uint8_t>({0, 255}).reshaped({1, 2})),
                        pk::ImageFormat{.axes = 2, .normalized = true}),
              pk::Sampler{.addressing = clamp_to_edge, .linear = false, .normalized_coordinates = false},
              pk::out(picked));
  EXPECT(holds<float>(picked, {1}));
}

void interop() {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  float value = 1.5F;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, nullptr);
  {
    const pk::Device device = pk::adopt_queue(queue, {});
    const pk::AnyArray x = pk::adopt_buffer(device, buffer, pk::DType::f32, {1});
    const pk::Array<float> y({1});
    pk::with_native(device, {pk::in(x), pk::out(y)}, [](const pk::NativeHandles& native) {
      clEnqueueCopyBuffer(static_cast<cl_command_queue>(native.queue), static_cast<cl_mem>(native.buffers[0]),
                          static_cast<cl_mem>(native.buffers[1]), 0, 0, sizeof(float), 0, nullptr, nullptr);
    }).wait();
    EXPECT(device.info().id == "opencl:adopted" && holds<float>(y, {1.5F}));
  }
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

void vectors(const pk::Device& device) {
  const auto x = array_of<float>({1, 2, 3});
  pk::Report report;
  const pk::CallOptions call{
      .variant = "plain", .parameters = {}, .stop = {}, .progress = [](double) {}, .report = &report};
  EXPECT(holds<float>(pk::add(device, x, x, call), {2, 4, 6}) &&
         holds<float>(pk::saxpy(device, 2, x, x), {3, 6, 9}));
  EXPECT(report.device == "openmp" && report.variant == "plain" && report.parameters.empty() &&
         report.source == "host" && report.pieces == 1);
  EXPECT(all_are<double>(report.kernel_seconds, report.build_seconds, report.total_seconds) &&
         all_are<std::vector<std::string>>(report.notes));
  const pk::Share share = report.shares.at(0);
  EXPECT(share.device == "openmp" && share.fraction == 1 && share.variant == "plain");

  const pk::AnyArray y = x.clone();
  pk::add_into(device, y, x, y);
  pk::saxpy_into(device, y, -3, x, y);
  EXPECT(pk::reduce(device, pk::Reduction::min, y) == pk::Scalar(-3.0) &&
         pk::dot(device, y, y) == pk::Scalar(14.0));
  const pk::Total<int> total = pk::reduce(device, pk::Reduction::sum, array_of<int>({INT32_MAX, 1}));
  EXPECT(total == 2147483648 && pk::reduce(device, pk::Reduction::max, x) == 3 &&
         pk::dot(device, x, x) == 14);

  const std::stop_source stop;
  stop.request_stop();
  EXPECT(throws<pk::Cancelled>([&] { pk::add(device, x, x, {.stop = stop.get_token()}); }));
}

void products(const pk::Device& device) {
  const auto a = array_of<float>({1, 2, 3, 4}).reshaped({2, 2});
  const pk::Array<float> c = pk::matmul(device, a, a);
  EXPECT(holds<float>(c, {7, 10, 15, 22}) && pk::matmul_shape({5, 2, 3}, {3}) == pk::Shape{5, 2});
  pk::matmul_into(device, c, a, a,
                  pk::MatmulOptions{.alpha = 2,
                                    .beta = -1,
                                    .transpose_a = true,
                                    .transpose_b = true,
                                    .math = pk::Math::exact,
                                    .call = {.parameters = {{"DEPTH", 64}}}});
  EXPECT(holds<float>(c, {7, 20, 5, 22}));
  for (const pk::Math math : {pk::Math::tf32x3, pk::Math::tf32})
    EXPECT(holds<float>(pk::matmul(device, a, a, {.math = math}), {7, 10, 15, 22}));
}

void sorts_and_neighbours(const pk::Device& device) {
  const auto keys = array_of<double>({3, 1, 2});
  const pk::Array<std::int64_t> order({3});
  EXPECT(holds<double>(pk::sort(device, keys, pk::SortOptions{.indices = order, .call = {}}), {1, 2, 3}) &&
         holds<std::int64_t>(order, {1, 2, 0}));
  const auto references = keys.reshaped({3, 1});
  const pk::Neighbours<double> found = pk::knn(device, references, pk::Array<double>({1, 1}), 2);
  EXPECT(holds<std::int64_t>(found.indices, {1, 2}) && holds<double>(found.distances, {1, 2}));
  pk::sort_into(device, keys, keys);
  pk::knn_into(device, found.indices, found.distances, references, pk::Array<double>({1, 1}), {});
  EXPECT(holds<std::int64_t>(found.indices, {0, 1}) && pk::knn_shape({9, 3}, {5, 3}, 2) == pk::Shape{5, 2});
}

void fractals(const pk::Device& device, const fs::path& folder) {
  using enum pk::Fractal;
  for (const pk::Fractal fractal :
       {mandelbrot, julia, julia_rabbit, julia_sine, julia_rational, julia_reciprocal})
    EXPECT(pk::fractal_named(pk::name_of(fractal)) == fractal);
  const pk::FractalView view{.fractal = julia,
                             .width = 2,
                             .height = 1,
                             .iterations = 9,
                             .center = {3, -1.5},
                             .span = 6,
                             .c = std::complex(0.0, 0.0),
                             .precision = pk::DType::f64};
  const pk::Array<std::uint32_t> counts({1, 2});
  pk::fractal_into(device, counts, view, {});
  pk::save_fractal(device, folder / "counts.npy", view);
  pk::save_fractal(device, folder / "picture.png", view, "ember", {});
  for (const pk::AnyArray& each :
       {pk::AnyArray(counts), pk::AnyArray(pk::fractal(device, view)), pk::load(folder / "counts.npy")})
    EXPECT(holds<std::uint32_t>(each, {9, 2}));
  EXPECT(fs::file_size(folder / "picture.png") > 0);
}

void life(const pk::Device& device, const fs::path& folder) {
  const pk::LifeRule rule = pk::LifeRule::parse("23/36");
  EXPECT(rule.text() == "B36/S23" && rule == pk::LifeRule{.birth = 0x48, .survival = 0xc});
  const pk::LifeBoard board(5, 3);
  board.words().write()[1] = 0b01110;
  EXPECT(pk::life_into(device, board, board, 1,
                       pk::LifeOptions{.rule = rule, .edges = pk::LifeEdges::dead, .call = {}}) == 3);
  pk::save_life(folder / "board.rle", {.board = board, .rule = rule, .edges = pk::LifeEdges::torus});
  const pk::LifePattern again = pk::load_life(folder / "board.rle");
  EXPECT(holds<std::uint32_t>(again.board.words(), {4, 4, 4}) && again.rule == rule &&
         again.edges == pk::LifeEdges::torus);
  EXPECT(pk::load_life(folder / "board.rle", 9, 7).board.width() == 9 && board.height() == 3);
  EXPECT(holds<std::uint32_t>(pk::LifeBoard::random(8, 1, 1).words(), {0b00111101}));
}

void transforms(const pk::Device& device) {
  const pk::ShtPlan plan(device, pk::ShtOptions{.truncation = 1,
                                                .nlat = 2,
                                                .nlon = 4,
                                                .levels = 1,
                                                .precision = pk::DType::f64,
                                                .table_bytes = 1 << 20});
  EXPECT(plan.options().nlat == 2 && plan.coefficient_shape() == pk::Shape{1, 3} &&
         plan.wave_shape() == pk::Shape{1, 2, 2} && plan.grid_shape() == pk::Shape{1, 2, 4});
  EXPECT(std::abs(std::sin(plan.latitudes()[0]) - std::numbers::inv_sqrt3) < 1e-14 &&
         std::abs(plan.weights()[0] - 1) < 1e-14);
  const auto given = array_of<std::complex<double>>({1, 2, {3, 4}}).reshaped({1, 3});
  EXPECT(pk::difference(plan.analysis(plan.synthesis(given)), given).count == 0);
  const pk::AnyArray grid(pk::DType::f64, plan.grid_shape());
  const pk::AnyArray waves(pk::DType::c128, plan.wave_shape());
  const pk::AnyArray back(pk::DType::c128, plan.coefficient_shape());
  plan.legendre_synthesis_into(waves, given, {});
  plan.fourier_synthesis_into(grid, waves, {});
  plan.analysis_into(back, grid, {});
  plan.synthesis_into(grid, back, {});
  plan.fourier_analysis_into(waves, grid, {});
  plan.legendre_analysis_into(back, waves, {});
  EXPECT(pk::difference(back, given).count == 0);
}

void files(const fs::path& folder) {
  std::ofstream(folder / "table.csv") << "x,y\n1.5,2\n3,4\n";
  int notices = 0;
  pk::save(
      folder / "table.npy",
      pk::load(folder / "table.csv",
               pk::LoadOptions{.type = pk::DType::f32, .on_notice = [&](std::string_view) { ++notices; }}));
  EXPECT(notices == 1 && pk::load(folder / "table.npy").dtype() == pk::DType::f32 &&
         holds<double>(pk::load<double>(folder / "table.npy"), {1.5, 2, 3, 4}));
}

void comparisons(const pk::Runtime& runtime) {
  const auto x = array_of<float>({1, 2, 3});
  const pk::Difference found =
      pk::difference(array_of<float>({1, 3, 9}), x, pk::Tolerance{.relative = 0.1, .absolute = 0});
  const pk::Difference::Element worst = found.worst;
  EXPECT(found.count == 2 && found.first.index == 1 && worst.index == 2 && worst.actual == 9 &&
         worst.expected == 3 && worst.ulps > 0);
  const std::vector<pk::Trial> trials = pk::compare(
      runtime.devices("serial,openmp"),
      [&](const pk::Device& device) { return std::vector<pk::AnyArray>{pk::add(device, x, x)}; },
      pk::CompareOptions{.expected = {array_of<float>({2, 4, 6})}, .tolerance = {}, .seconds = 0.001});
  const pk::Trial& trial = trials.at(1);
  EXPECT(trial.device.info().id == "openmp" && trial.error.empty() && trial.agrees &&
         trial.differences.at(0).count == 0);
  EXPECT(all_are<double>(trial.build_seconds, trial.kernel_seconds, trial.kernel_noise, trial.total_seconds));
}

}  // namespace

// Usage: library FOLDER POLYKERN
int main(int count, char** arguments) {
  if (count != 3) return 2;
  const fs::path folder = arguments[1];
  fs::create_directories(folder);
  std::ofstream(folder / "kernels.cl") << kKernels;
  const pk::Runtime runtime(pk::RuntimeOptions{.cache_folder = folder / "cache",
                                               .tuning_file = "",
                                               .threads = 2,
                                               .memory_limit = 1 << 28,
                                               .zero_copy = false,
                                               .guard_zones = true,
                                               .trace = true,
                                               .probe_drivers = true,
                                               .worker = arguments[2]});
  const pk::Device opencl = runtime.device("opencl");
  const pk::Device openmp = runtime.device("openmp");
  types();
  errors<pk::InputError, pk::UnsupportedError, pk::BuildError, pk::OutOfMemoryError, pk::DeviceError,
         pk::CheckError, pk::Cancelled>();
  arrays(opencl);
  devices(runtime);
  launches(opencl, folder / "kernels.cl");
  images(pk::Runtime({.cache_folder = folder / "cache"}).device("opencl"));
  interop();
  vectors(openmp);
  products(openmp);
  sorts_and_neighbours(openmp);
  fractals(openmp, folder);
  life(openmp, folder);
  transforms(openmp);
  files(folder);
  comparisons(runtime);
  runtime.write_trace(folder / "trace.json");
  EXPECT(fs::file_size(folder / "trace.json") > 0);
  return failures == 0 ? 0 : 1;
}
