#include <future>
#include <random>

#include "tests/bindings/opencl/rig.hpp"

namespace polykern::test {
namespace {

using Bytes = std::vector<unsigned char>;

Bytes random_bytes(std::mt19937& random, std::size_t count) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) byte = random();
  return bytes;
}

Bytes bytes_of(const Rig& rig, const cl::Buffer& buffer) {
  Bytes bytes(buffer.getInfo<CL_MEM_SIZE>());
  rig.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  return bytes;
}

struct Rectangle {
  Rectangle(std::mt19937& random, const Sizes& size, std::size_t unit)
      : origin{random() % 3 * unit, random() % 3, random() % 2},
        row_pitch(size[0] + random() % 3 * unit),
        slice_pitch(row_pitch * (size[1] + random() % 2)) {}

  std::size_t place(std::size_t x, std::size_t y, std::size_t z) const {
    return origin[0] + x + (origin[1] + y) * row_pitch + (origin[2] + z) * slice_pitch;
  }

  Sizes origin;
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

void copy_by_definition(Bytes& to, const Rectangle& there, const Bytes& from, const Rectangle& here,
                        const Sizes& size) {
  for (std::size_t z = 0; z < size[2]; ++z) {
    for (std::size_t y = 0; y < size[1]; ++y) {
      for (std::size_t x = 0; x < size[0]; ++x) to.at(there.place(x, y, z)) = from.at(here.place(x, y, z));
    }
  }
}

cl::Buffer part_of(cl::Buffer whole, std::size_t origin, std::size_t size) {
  const cl_buffer_region region{origin, size};
  return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

}  // namespace

TEST_CASE("ranged writes, copies, fills and reads agree with a model") {
  on_every_rig([](const Rig& rig) {
    std::mt19937 random(1);
    for (const std::size_t size : {std::size_t{4096}, std::size_t{24} << 20}) {
      Bytes model = random_bytes(random, size);
      const cl::Buffer buffer(rig.context, CL_MEM_COPY_HOST_PTR, size, model.data());
      for (std::size_t pattern_size = 1; pattern_size <= 128; pattern_size *= 2) {
        const Bytes written = random_bytes(random, 1 + random() % (size / 4));
        const std::size_t at = random() % (size / 2);
        rig.queue.enqueueWriteBuffer(buffer, CL_TRUE, at, written.size(), written.data());
        std::ranges::copy(written, &model[at]);

        const std::size_t from = random() % (size / 4);
        rig.queue.enqueueCopyBuffer(buffer, buffer, from, size / 2 + 3, written.size());
        std::copy_n(&model[from], written.size(), &model[size / 2 + 3]);

        const Bytes pattern = random_bytes(random, pattern_size);
        REQUIRE(clEnqueueFillBuffer(rig.queue(), buffer(), pattern.data(), pattern_size, 3 * pattern_size,
                                    7 * pattern_size, 0, nullptr, nullptr) == CL_SUCCESS);
        for (std::size_t index = 3; index < 10; ++index)
          std::ranges::copy(pattern, &model[index * pattern_size]);

        Bytes part(size / 3);
        rig.queue.enqueueReadBuffer(buffer, CL_TRUE, from, part.size(), part.data());
        CHECK(std::equal(part.begin(), part.end(), &model[from]));
        CHECK((bytes_of(rig, buffer) == model));
      }
    }
  });
}

TEST_CASE("rectangles of any shape and alignment agree with their definition") {
  on_every_rig([](const Rig& rig) {
    constexpr std::size_t kSize = 1 << 16;
    std::mt19937 random(2);
    for (int round = 0; round < 60; ++round) {
      const std::size_t unit = round % 2 == 0 ? 1 : 16;
      const Sizes size{(1 + random() % 20) * unit, 1 + random() % 5, 1 + random() % 3};
      const Rectangle one(random, size, unit);
      const Rectangle other(random, size, unit);
      Bytes host = random_bytes(random, kSize);
      Bytes first = random_bytes(random, kSize);
      Bytes second = random_bytes(random, kSize);
      const cl::Buffer first_buffer(rig.context, CL_MEM_COPY_HOST_PTR, kSize, first.data());
      const cl::Buffer second_buffer(rig.context, CL_MEM_COPY_HOST_PTR, kSize, second.data());

      rig.queue.enqueueWriteBufferRect(first_buffer, CL_TRUE, one.origin, other.origin, size, one.row_pitch,
                                       one.slice_pitch, other.row_pitch, other.slice_pitch, host.data());
      copy_by_definition(first, one, host, other, size);
      rig.queue.enqueueCopyBufferRect(first_buffer, second_buffer, other.origin, one.origin, size,
                                      other.row_pitch, other.slice_pitch, one.row_pitch, one.slice_pitch);
      copy_by_definition(second, one, first, other, size);
      Bytes expected = host;
      rig.queue.enqueueReadBufferRect(second_buffer, CL_TRUE, other.origin, one.origin, size, other.row_pitch,
                                      other.slice_pitch, one.row_pitch, one.slice_pitch, host.data());
      copy_by_definition(expected, one, second, other, size);
      CHECK((bytes_of(rig, first_buffer) == first));
      CHECK((bytes_of(rig, second_buffer) == second));
      CHECK((host == expected));
    }
  });
}

TEST_CASE("rectangles whose rows interleave may be copied, and those that meet may not") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer buffer = rig.buffer_of(counting_from(0, 12));
    const auto copy_to_column = [&](std::size_t column) {
      return error_of([&] {
        rig.queue.enqueueCopyBufferRect(buffer, buffer, {0, 0, 0}, {4 * column, 0, 0}, {8, 2, 1}, 16, 0, 16,
                                        0);
      });
    };
    CHECK(copy_to_column(1) == CL_MEM_COPY_OVERLAP);
    CHECK(copy_to_column(3) == CL_MEM_COPY_OVERLAP);
    CHECK(copy_to_column(2) == CL_SUCCESS);
    CHECK(rig.contents(buffer) == Ints{0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 10, 11});
  });
}

TEST_CASE("a sub-buffer is its parent's bytes, for kernels, copies and maps") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer whole = rig.buffer_of(counting_from(0, 256));
    const cl::Buffer low = part_of(whole, 0, 256);
    const cl::Buffer high = part_of(whole, 512, 256);
    rig.queue.enqueueNDRangeKernel(with_arguments(rig.kernel("mix"), high, low, cl::Local(4), 1000), {}, 64,
                                   1);
    Ints expected = counting_from(0, 256);
    std::iota(&expected[128], &expected[192], 1000);
    CHECK(rig.contents(whole) == expected);

    auto* const mapped =
        static_cast<int*>(rig.queue.enqueueMapBuffer(high, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8, 4));
    CHECK(*mapped == 1002);
    *mapped = expected[130] = -1;
    rig.queue.enqueueUnmapMemObject(high, mapped);
    CHECK(rig.contents(whole) == expected);
    CHECK(error_of([&] { rig.queue.enqueueCopyBuffer(whole, high, 516, 0, 8); }) == CL_MEM_COPY_OVERLAP);
  });
}

TEST_CASE("a map of the program's own memory points into it, however it is aligned") {
  on_every_rig([](const Rig& rig) {
    alignas(128) std::array<int, 65> memory{};
    for (int* const start : {memory.data(), &memory[1]}) {
      std::iota(start, start + 64, 0);
      const cl::Buffer buffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof(int) * 64, start);
      rig.add(buffer, 100);
      void* const mapped = rig.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 16, 32);
      CHECK(mapped == start + 4);
      CHECK(Ints(start + 4, start + 12) == counting_from(104, 8));
      CHECK(buffer.getInfo<CL_MEM_MAP_COUNT>() == 1);
      rig.queue.enqueueUnmapMemObject(buffer, mapped);

      *static_cast<int*>(rig.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4)) =
          99;
      rig.queue.enqueueUnmapMemObject(buffer, start);
      Ints expected = counting_from(100, 64);
      expected[0] = 99;
      CHECK(rig.contents(buffer) == expected);
    }
  });
}

TEST_CASE("a buffer outlives its commands and sub-buffers, but not a kernel that names it") {
  on_every_rig([](const Rig& rig) {
    static Ints heard;
    heard.clear();
    cl::UserEvent gate(rig.context);
    cl::Buffer whole = rig.buffer_of({1, 2});
    whole.setDestructorCallback([](cl_mem, void*) { heard.push_back(1); });
    whole.setDestructorCallback([](cl_mem, void*) { heard.push_back(2); });
    cl::Buffer part = part_of(whole, 0, 4);
    const cl::Kernel add = with_arguments(rig.kernel("add"), part, 1);
    rig.add(part, 1, {gate});
    whole = part = cl::Buffer();
    CHECK(heard.empty());
    gate.setStatus(CL_COMPLETE);
    rig.queue.finish();
    CHECK(heard == Ints{2, 1});
    CHECK(error_of([&] { rig.queue.enqueueNDRangeKernel(add, {}, 1); }) == CL_INVALID_KERNEL_ARGS);
  });
}

TEST_CASE("devices of one context work on parts of one buffer at once") {
  std::vector<cl::Device> devices = driver_devices();
  std::erase_if(devices,
                [](const cl::Device& device) { return device.getInfo<CL_DEVICE_NAME>() == "Fake Card"; });
  const Rig first(devices.front(), devices);
  const cl::Buffer whole = first.buffer_of(Ints(64 * devices.size()));
  std::vector<std::future<void>> threads;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    Rig rig = first;
    rig.device = devices[index];
    rig.queue = {rig.context, rig.device};
    const cl::Buffer part = part_of(whole, 256 * index, 256);
    threads.push_back(
        std::async(std::launch::async, [rig, part, add = with_arguments(rig.kernel("add"), part, 1)] {
          for (int round = 0; round < 100; ++round) rig.queue.enqueueNDRangeKernel(add, {}, 64);
          rig.queue.finish();
        }));
  }
  for (std::future<void>& thread : threads) thread.get();
  first.queue.enqueueMigrateMemObjects({whole}, 0);
  CHECK(first.contents(whole) == Ints(64 * devices.size(), 100));
}

}  // namespace polykern::test
