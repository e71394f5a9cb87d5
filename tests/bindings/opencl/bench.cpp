// Times launches and CLBlast's gemm on the first device that it sees. Each result is checked before it is
// timed.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

#include "tests/bindings/opencl/client.hpp"
// After the OpenCL version is chosen.
#include <clblast.h>

namespace {

constexpr int kSamples = 41;
constexpr int kLaunches = 2000;

double median_seconds(const std::function<void()>& work) {
  std::vector<double> samples;
  for (int sample = 0; sample < kSamples; ++sample) {
    const auto start = std::chrono::steady_clock::now();
    work();
    samples.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(samples);
  return samples[kSamples / 2];
}

/// Launches that add up their numbers.
struct Counter {
  Counter(const cl::Context& context, cl_command_queue_properties properties)
      : queue(context, properties),
        kernel({context, "kernel void add(global int* total, int amount) { *total += amount; }", true},
               "add"),
        buffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total) {
    kernel.setArg(0, buffer);
  }

  void launch(int number, cl::Event* event) {
    kernel.setArg(1, number);
    queue.enqueueNDRangeKernel(kernel, {}, 1, 1, nullptr, event);
  }

  void time(const char* label, const std::function<void()>& launch_all) {
    launch_all();
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof total, &total);
    if (total != kLaunches * (kLaunches - 1) / 2) throw std::runtime_error("counting launches");
    std::printf("%-36s %8.2f us\n", label, 1e6 * median_seconds(launch_all) / kLaunches);
  }

  int total = 0;
  cl::CommandQueue queue;
  cl::Kernel kernel;
  cl::Buffer buffer;
};

void time_launches(const char* label, const cl::Context& context, cl_command_queue_properties properties,
                   bool has_event, bool waits) {
  Counter counter(context, properties);
  counter.time(label, [&] {
    for (int launch = 0; launch < kLaunches; ++launch) {
      cl::Event event;
      counter.launch(launch, has_event ? &event : nullptr);
      if (waits) counter.queue.finish();
    }
    counter.queue.finish();
  });
}

// As a program that times its own kernels does.
void time_read_launches(const cl::Context& context) {
  Counter counter(context, CL_QUEUE_PROFILING_ENABLE);
  counter.time("with one that is kept and read", [&] {
    std::vector<cl::Event> events(kLaunches);
    for (int launch = 0; launch < kLaunches; ++launch) counter.launch(launch, &events[launch]);
    counter.queue.finish();
    for (const cl::Event& event : events) {
      if (event.getProfilingInfo<CL_PROFILING_COMMAND_END>() <
          event.getProfilingInfo<CL_PROFILING_COMMAND_START>())
        throw std::runtime_error("profiling");
    }
  });
}

void time_all_launches(const cl::Context& context) {
  time_launches("launch, back to back", context, 0, false, false);
  time_launches("with an event", context, 0, true, false);
  time_launches("with a profiling event", context, CL_QUEUE_PROFILING_ENABLE, true, false);
  time_read_launches(context);
  time_launches("launch and wait", context, 0, false, true);
}

template <class Real>
void time_gemm(const cl::Context& context, std::size_t size) {
  cl::CommandQueue queue(context);
  std::mt19937 random(size);
  std::vector<Real> a(size * size);
  std::vector<Real> b(size * size);
  std::vector<Real> c(size * size);
  for (std::vector<Real>* matrix : {&a, &b})
    std::ranges::generate(*matrix, [&] { return std::uniform_real_distribution<Real>(-1, 1)(random); });
  const auto buffer_of = [&](std::vector<Real>& matrix) {
    return cl::Buffer(context, CL_MEM_COPY_HOST_PTR, matrix.size() * sizeof(Real), matrix.data());
  };
  const std::array buffers{buffer_of(a), buffer_of(b), buffer_of(c)};
  const auto multiply = [&] {
    const clblast::StatusCode status = clblast::Gemm<Real>(
        clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, size, size, size, 1,
        buffers[0](), 0, size, buffers[1](), 0, size, 0, buffers[2](), 0, size, &queue());
    if (status != clblast::StatusCode::kSuccess) throw cl::Error(static_cast<cl_int>(status), "Gemm");
    queue.finish();
  };
  multiply();
  queue.enqueueReadBuffer(buffers[2], CL_TRUE, 0, c.size() * sizeof(Real), c.data());
  for (int sample = 0; sample < 1000; ++sample) {
    const std::size_t index = random() % c.size();
    double sum = 0;
    for (std::size_t k = 0; k < size; ++k)
      sum += 1.0 * a[index / size * size + k] * b[k * size + index % size];
    if (!(std::abs(sum - c[index]) <= 4.0 * size * std::numeric_limits<Real>::epsilon()))
      throw std::runtime_error("checking gemm");
  }
  std::printf("gemm of f%zu, %-23zu %8.1f GFLOP/s\n", 8 * sizeof(Real), size,
              2e-9 * std::pow(size, 3) / median_seconds(multiply));
}

}  // namespace

/// The arguments are the sizes of gemm. With none, it times launches.
int main(int count, char** words) try {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  if (count == 1) time_all_launches(context);
  for (int index = 1; index < count; ++index) {
    time_gemm<float>(context, std::stoul(words[index]));
    time_gemm<double>(context, std::stoul(words[index]));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s failed\n", error.what());
  return 1;
}
