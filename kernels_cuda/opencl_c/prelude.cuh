// OpenCL C's types and built-in functions, for kernels that the mapping has turned into CUDA C++.
// Mapped code lives in opencl_c::program, so it finds these names before CUDA's, and may hide any of them.
// Nearly everything is a template, which costs NVRTC next to nothing until it is used.
#pragma once

// What C allows and C++ warns of: a repeated const, jumping past an initialiser, narrowing in braces.
#pragma nv_diag_suppress 83, 546, 2361, 2362
// Arithmetic on volatile objects, which C++20 deprecates.
#pragma nv_diag_suppress 3010, 3011, 3012, 3013, 3014, 3015
// An attribute that is ignored could change a layout.
#pragma nv_diag_error 1866
// Unused names and results are left to the OpenCL compiler to report.
#pragma nv_diag_suppress 177, 550

#include "opencl_c/conversions.cuh"
#include "opencl_c/geometric.cuh"
#include "opencl_c/integer.cuh"
#include "opencl_c/math.cuh"
#include "opencl_c/memory.cuh"
#include "opencl_c/operators.cuh"
#include "opencl_c/relational.cuh"
#include "opencl_c/swizzles.cuh"
#include "opencl_c/work_items.cuh"
