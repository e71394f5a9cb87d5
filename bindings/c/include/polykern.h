/* polykern's C interface, for C and for any language that can call it. Link libpolykern-c.
 *
 * A function that can fail returns a status, and pk_error then says why. It gives a new handle through its
 * last parameter, which is null after a failure. Release each handle once, in any order. Text is UTF-8.
 * Threads may share any handle but a kernel, and arrays that they only read. */
#ifndef POLYKERN_H
#define POLYKERN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct pk_device pk_device; /* One device, or a team of them. */
typedef struct pk_array pk_array;   /* Dense and row-major. It moves to whichever device needs it. */
typedef struct pk_program pk_program;
typedef struct pk_kernel pk_kernel; /* With the arguments of its next launch. */
typedef struct pk_sht pk_sht;

/* Enumerations are passed as int, so that their size does not depend on the compiler. */
typedef int pk_status;
enum {
  PK_OK,
  PK_INPUT_ERROR,   /* The arguments are wrong. */
  PK_UNSUPPORTED,   /* The device is missing, or cannot do it. */
  PK_BUILD_ERROR,   /* The message holds the compiler's log. */
  PK_OUT_OF_MEMORY, /* On the host or a device. */
  PK_DEVICE_ERROR,  /* A driver failed. */
  PK_OTHER_ERROR
};
typedef int pk_type;
enum {
  PK_I8,
  PK_U8,
  PK_I16,
  PK_U16,
  PK_I32,
  PK_U32,
  PK_I64,
  PK_U64,
  PK_F16,
  PK_F32,
  PK_F64,
  PK_C64,
  PK_C128
};

const char* pk_version(void);
/* The message of this thread's last failure. It lasts until the thread's next one. */
const char* pk_error(void);

/* Devices */

pk_status pk_device_count(size_t* count);
pk_status pk_device_at(size_t index, pk_device** device);
/* By a selector, such as "auto", "gpu", "cuda:0", "opencl:1" or "openmp"; or a team, "cuda:0+openmp". */
pk_status pk_device_find(const char* selector, pk_device** device);
/* These last as long as the handle. */
const char* pk_device_id(const pk_device* device);
const char* pk_device_name(const pk_device* device);
/* Waits for everything launched so far. */
pk_status pk_device_finish(const pk_device* device);
void pk_device_release(pk_device* device);

/* Arrays */

/* An array of zeros. The extents are slowest first. */
pk_status pk_array_create(pk_type type, size_t rank, const size_t* extents, pk_array** array);
/* These copy all of the array, so `bytes` must be its size. Reading waits for whatever writes it. */
pk_status pk_array_write(pk_array* array, const void* from, size_t bytes);
pk_status pk_array_read(const pk_array* array, void* to, size_t bytes);
/* For a null array, the type is -1 and the rest are 0. */
pk_type pk_array_type(const pk_array* array);
size_t pk_array_rank(const pk_array* array);
size_t pk_array_extent(const pk_array* array, size_t axis);
size_t pk_array_bytes(const pk_array* array);
void pk_array_release(pk_array* array);

/* Your own kernels */

/* Builds OpenCL C for one device of any back end. The options, such as "-D N=4", may be null. */
pk_status pk_program_build(const pk_device* device, const char* source, const char* options,
                           pk_program** program);
void pk_program_release(pk_program* program);
pk_status pk_kernel_create(const pk_program* program, const char* name, pk_kernel** kernel);
/* Arguments count from 0, and stay set from launch to launch. A launch checks them against the signature.
 * An array suits a pointer or an image; a null one is a null pointer. */
pk_status pk_kernel_set_array(pk_kernel* kernel, size_t index, pk_array* array);
/* The bytes of a scalar, a vector or a struct. */
pk_status pk_kernel_set_value(pk_kernel* kernel, size_t index, const void* value, size_t bytes);
pk_status pk_kernel_set_local(pk_kernel* kernel, size_t index, size_t bytes);
/* Queues it over 1 to 3 axes, fastest first, and returns. With a null `local`, the work-group size is chosen.
 */
pk_status pk_kernel_launch(const pk_kernel* kernel, size_t rank, const size_t* global, const size_t* local);
void pk_kernel_release(pk_kernel* kernel);

/* Workloads. Each takes a device or a team, and writes arrays that the caller has made, which come first. */

pk_status pk_add(const pk_device* device, pk_array* sum, const pk_array* a, const pk_array* b);
/* result = alpha * x + y */
pk_status pk_saxpy(const pk_device* device, pk_array* result, double alpha, const pk_array* x,
                   const pk_array* y);
/* The results of these two have one element: PK_I64 for integers, else PK_F64. */
pk_status pk_dot(const pk_device* device, pk_array* result, const pk_array* x, const pk_array* y);
enum { PK_SUM, PK_MIN, PK_MAX };
pk_status pk_reduce(const pk_device* device, pk_array* result, int reduction, const pk_array* x);
/* c = alpha * a * b + beta * c */
pk_status pk_matmul(const pk_device* device, pk_array* c, const pk_array* a, const pk_array* b, double alpha,
                    double beta);
/* Stable. `indices` is null, or PK_I64 and receives each sorted key's old place. */
pk_status pk_sort(const pk_device* device, pk_array* sorted, pk_array* indices, const pk_array* keys,
                  int descending);
/* Counts are PK_U32, in shape (height, width). The name is "mandelbrot", "julia" or another of the command's.
 */
pk_status pk_fractal(const pk_device* device, pk_array* counts, const char* name, uint32_t iterations,
                     double center_real, double center_imaginary, double span);
/* Advances a matrix of cells, alive where not 0, in place. A null rule is "B3/S23". */
pk_status pk_life(const pk_device* device, pk_array* cells, uint64_t generations, const char* rule,
                  int wraps);
/* References are (n, d) and queries (q, d). The outputs are (q, k), and `indices` is PK_I64. */
enum { PK_EUCLIDEAN, PK_COSINE, PK_DOT };
pk_status pk_knn(const pk_device* device, pk_array* indices, pk_array* distances, const pk_array* references,
                 const pk_array* queries, int metric);

/* A spherical harmonic transform between a grid (levels, nlat, nlon) of PK_F32 or PK_F64, and complex
 * coefficients (levels, (truncation + 1)(truncation + 2) / 2). */
pk_status pk_sht_create(const pk_device* device, pk_type type, size_t truncation, size_t levels, size_t nlat,
                        size_t nlon, pk_sht** plan);
pk_status pk_sht_synthesis(const pk_sht* plan, pk_array* grid, const pk_array* coefficients);
pk_status pk_sht_analysis(const pk_sht* plan, pk_array* coefficients, const pk_array* grid);
void pk_sht_release(pk_sht* plan);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
