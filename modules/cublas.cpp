#include <cublas_v2.h>

#include <stdexcept>

#include "modules/matmul.hpp"

namespace polykern::peers {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS failed with ") + cublasGetStatusName(status));
}

// One for each stream, kept until the process ends.
cublasHandle_t handle_for(void* stream) {
  static auto* const handles = new std::map<void*, cublasHandle_t>;
  cublasHandle_t& handle = (*handles)[stream];
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, static_cast<cudaStream_t>(stream)));
  }
  return handle;
}

// cuBLAS is column-major, so it is asked for the transpose of C: B first, then A.
void run(const PeerTask& task, const PeerPlace& place) {
  const Gemm gemm(task);
  const bool is_double = task.type == DType::f64;
  const cudaDataType type = is_double ? CUDA_R_64F : task.type == DType::f32 ? CUDA_R_32F : CUDA_R_16F;
  const cublasComputeType_t compute = is_double   ? CUBLAS_COMPUTE_64F
                                      : gemm.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                  : CUBLAS_COMPUTE_32F;
  const double doubles[] = {1, 0};
  const float floats[] = {1, 0};
  const void* alpha = is_double ? static_cast<const void*>(doubles) : floats;
  const void* beta = is_double ? static_cast<const void*>(doubles + 1) : floats + 1;
  const cublasOperation_t transpose_a = gemm.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t transpose_b = gemm.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  const std::span<void* const> at = place.buffers;
  if (gemm.batch == 1) {
    return check(cublasGemmEx(handle_for(place.queue), transpose_b, transpose_a, gemm.n, gemm.m, gemm.k,
                              alpha, at[1], type, gemm.b_pitch, at[0], type, gemm.a_pitch, beta, at[2], type,
                              gemm.n, compute, CUBLAS_GEMM_DEFAULT));
  }
  check(cublasGemmStridedBatchedEx(handle_for(place.queue), transpose_b, transpose_a, gemm.n, gemm.m, gemm.k,
                                   alpha, at[1], type, gemm.b_pitch, gemm.b_size, at[0], type, gemm.a_pitch,
                                   gemm.a_size, beta, at[2], type, gemm.n, gemm.c_size, gemm.batch, compute,
                                   CUBLAS_GEMM_DEFAULT));
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = [](const polykern::PeerTask& task) { return task.operation == "matmul"; };
  peer.run = polykern::peers::run;
}
