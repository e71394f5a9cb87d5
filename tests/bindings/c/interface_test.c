/* The C interface, from C99, on every device. */
#include <math.h>
#include <polykern.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_at(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: not so: %s\nthe last error was: %s\n", line, text, pk_error());
  exit(1);
}
#define REQUIRE(condition) require_at(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == PK_OK)
#define FAILS(call, status, words) REQUIRE((call) == (status) && strstr(pk_error(), words) != NULL)

static pk_array* made[64];
static size_t made_count;

/* A vector if there are no rows. With no values it holds zeros. */
static pk_array* array_of(pk_type type, size_t rows, size_t columns, const void* values) {
  const size_t extents[] = {rows, columns};
  pk_array** array = &made[made_count++];
  OK(pk_array_create(type, rows == 0 ? 1 : 2, extents + (rows == 0), array));
  if (values != NULL) OK(pk_array_write(*array, values, pk_array_bytes(*array)));
  return *array;
}

static int holds(const pk_array* array, const void* expected) {
  char actual[256];
  OK(pk_array_read(array, actual, pk_array_bytes(array)));
  return memcmp(actual, expected, pk_array_bytes(array)) == 0;
}

static void test_kernel(const pk_device* device) {
  const char* source =
      "kernel void reverse(global const int* x, global int* y, local int* tile, int by) {\n"
      "  tile[get_local_id(0)] = x ? x[get_global_id(0)] : 1;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  y[get_global_id(0)] = by * tile[GROUP - 1 - get_local_id(0)];\n"
      "}";
  pk_array* y = array_of(PK_I32, 0, 5, (int32_t[]){9, 9, 9, 9, 9});
  const size_t global = 4, group = 2;
  const int32_t by = 10;
  pk_program* program;
  pk_kernel* kernel;
  FAILS(pk_program_build(device, source, NULL, &program), PK_BUILD_ERROR, "GROUP");
  REQUIRE(program == NULL);
  OK(pk_program_build(device, source, "-D GROUP=2", &program));
  FAILS(pk_kernel_create(program, "other", &kernel), PK_INPUT_ERROR, "reverse");
  OK(pk_kernel_create(program, "reverse", &kernel));
  pk_program_release(program);

  OK(pk_kernel_set_array(kernel, 0, array_of(PK_I32, 0, 4, (int32_t[]){1, 2, 3, 4})));
  OK(pk_kernel_set_array(kernel, 1, y));
  OK(pk_kernel_set_local(kernel, 2, 8));
  FAILS(pk_kernel_set_local(kernel, 4, 8), PK_INPUT_ERROR, "4 parameters");
  FAILS(pk_kernel_launch(kernel, 1, &global, &group), PK_INPUT_ERROR, "by of reverse has not been set");
  FAILS(pk_kernel_set_value(kernel, 3, &by, 1 << 28), PK_INPUT_ERROR, "needs 4 bytes");
  OK(pk_kernel_set_value(kernel, 3, &by, sizeof by));
  FAILS(pk_kernel_launch(kernel, 4, &global, &group), PK_INPUT_ERROR, "1 to 3 axes");
  OK(pk_kernel_launch(kernel, 1, &global, &group));
  REQUIRE(holds(y, (int32_t[]){20, 10, 40, 30, 9}));
  OK(pk_kernel_set_array(kernel, 0, NULL));
  OK(pk_kernel_launch(kernel, 1, &global, &group));
  pk_kernel_release(kernel);
  OK(pk_device_finish(device));
  REQUIRE(holds(y, (int32_t[]){10, 10, 10, 10, 9}));
}

static void test_algebra(const pk_device* device) {
  pk_array* a = array_of(PK_F32, 2, 2, (float[]){1, 2, 3, 4});
  pk_array* c = array_of(PK_F32, 2, 2, NULL);
  pk_array* total = array_of(PK_F64, 0, 1, NULL);
  OK(pk_add(device, c, a, a));
  OK(pk_saxpy(device, c, 3, a, c));
  OK(pk_matmul(device, c, a, a, 2, 1));
  REQUIRE(holds(c, (float[]){19, 30, 45, 64}));
  OK(pk_dot(device, total, a, a));
  REQUIRE(holds(total, (double[]){30}));
  OK(pk_reduce(device, total, PK_MAX, c));
  REQUIRE(holds(total, (double[]){64}));
  FAILS(pk_reduce(device, total, 3, c), PK_INPUT_ERROR, "3 is no reduction");
  FAILS(pk_add(device, c, NULL, a), PK_INPUT_ERROR, "a is null");
}

static void test_searches(const pk_device* device) {
  pk_array* keys = array_of(PK_I16, 0, 3, (int16_t[]){5, 9, -1});
  pk_array* order = array_of(PK_I64, 0, 3, NULL);
  pk_array* nearest = array_of(PK_I64, 1, 1, NULL);
  pk_array* distance = array_of(PK_F32, 1, 1, NULL);
  OK(pk_sort(device, keys, order, keys, 1));
  REQUIRE(holds(keys, (int16_t[]){9, 5, -1}) && holds(order, (int64_t[]){1, 0, 2}));
  OK(pk_knn(device, nearest, distance, array_of(PK_F32, 2, 2, (float[]){9, 9, 3, 4}),
            array_of(PK_F32, 1, 2, NULL), PK_EUCLIDEAN));
  REQUIRE(holds(nearest, (int64_t[]){1}) && holds(distance, (float[]){5}));
}

static void test_grids(const pk_device* device) {
  pk_array* cells = array_of(PK_U8, 3, 3, (uint8_t[]){0, 0, 0, 1, 7, 1, 0, 0, 0});
  pk_array* counts = array_of(PK_U32, 2, 2, NULL);
  pk_array* coefficients = array_of(PK_C128, 0, 3, (double[6]){1});
  pk_array* grid = array_of(PK_F64, 2, 4, NULL);
  uint32_t steps[4];
  double values[8];
  pk_sht* plan;
  OK(pk_life(device, cells, 1, NULL, 0));
  REQUIRE(holds(cells, (uint8_t[]){0, 1, 0, 0, 1, 0, 0, 1, 0}));
  OK(pk_fractal(device, counts, "mandelbrot", 50, 0, 0, 8));
  OK(pk_array_read(counts, steps, sizeof steps));
  REQUIRE(steps[0] < 3 && steps[3] == 50);

  OK(pk_sht_create(device, PK_F64, 1, 1, 2, 4, &plan));
  OK(pk_sht_synthesis(plan, grid, coefficients));
  OK(pk_array_read(grid, values, sizeof values));
  REQUIRE(fabs(values[5] - 1 / sqrt(4 * acos(-1))) < 1e-14);
  OK(pk_add(device, grid, grid, grid));
  OK(pk_sht_analysis(plan, coefficients, grid));
  OK(pk_array_read(coefficients, values, 6 * sizeof(double)));
  REQUIRE(fabs(values[0] - 2) < 1e-14);
  pk_sht_release(plan);
}

static void test_workloads(pk_device* device) {
  printf("%s: %s\n", pk_device_id(device), pk_device_name(device));
  test_algebra(device);
  test_searches(device);
  test_grids(device);
  pk_device_release(device);
  while (made_count != 0) pk_array_release(made[--made_count]);
}

static void test_refusals(size_t devices) {
  const size_t huge[] = {(size_t)1 << 40, (size_t)1 << 40};
  pk_device* device;
  pk_array* array = array_of(PK_U16, 2, 3, NULL);
  char bytes[13];
  REQUIRE(pk_array_type(array) == PK_U16 && pk_array_rank(array) == 2 && pk_array_extent(array, 1) == 3);
  FAILS(pk_array_read(array, bytes, sizeof bytes), PK_INPUT_ERROR, "12 bytes, not 13");
  FAILS(pk_array_write(array, NULL, 12), PK_INPUT_ERROR, "null");
  FAILS(pk_array_create(PK_F32, 2, huge, &array), PK_INPUT_ERROR, "overflows");
  FAILS(pk_array_create(13, 0, NULL, &array), PK_INPUT_ERROR, "13 is no pk_type");
  FAILS(pk_array_create(PK_F32, 0, NULL, NULL), PK_INPUT_ERROR, "null");
  FAILS(pk_device_at(devices, &device), PK_INPUT_ERROR, "no device");
  FAILS(pk_device_find("opencl:99", &device), PK_UNSUPPORTED, "opencl:99");
  FAILS(pk_device_finish(NULL), PK_INPUT_ERROR, "the device is null");
  pk_array_release(NULL);
}

int main(void) {
  size_t count;
  pk_device* device;
  int ran_opencl = 0;
  printf("polykern %s\n", pk_version());
  OK(pk_device_count(&count));
  test_refusals(count);
  for (size_t index = 0; index < count; ++index) {
    OK(pk_device_at(index, &device));
    ran_opencl |= strncmp(pk_device_id(device), "opencl", 6) == 0;
    test_kernel(device);
    test_workloads(device);
  }
  REQUIRE(ran_opencl);
  OK(pk_device_find("openmp+serial", &device));
  test_workloads(device);
  return 0;
}
