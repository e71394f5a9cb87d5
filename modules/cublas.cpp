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
cublasHandle_t handle_for(void* stream, cublasMath_t mode = CUBLAS_DEFAULT_MATH) {
  static auto* const handles = new std::map<void*, cublasHandle_t>;
  cublasHandle_t& handle = (*handles)[stream];
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, static_cast<cudaStream_t>(stream)));
  }
  check(cublasSetMathMode(handle, mode));
  return handle;
}

// cuBLAS is column-major, so it sees the transpose of a row-major matrix.
template <class T, class GemvCall>
std::function<void()> vector_product(const Gemm::Gemv& gemv, const PeerPlace& place, GemvCall call) {
  return [=, handle = handle_for(place.queue), at = place.buffers] {
    const T one = 1;
    const T zero = 0;
    check(call(handle, gemv.transposed ? CUBLAS_OP_N : CUBLAS_OP_T, gemv.columns, gemv.rows, &one,
               static_cast<const T*>(at[gemv.matrix]), gemv.columns,
               static_cast<const T*>(at[1 - gemv.matrix]), 1, &zero, static_cast<T*>(at[2]), 1));
  };
}

// It is asked for the transpose of C: B first, then A.
template <cublasMath_t kMode>
std::function<void()> prepare(const PeerTask& task, const PeerPlace& place) {
  const Gemm gemm(task);
  const bool is_double = task.type == DType::f64;
  if (const auto gemv = gemm.as_gemv(); gemv && gemm.batch == 1 && task.type != DType::f16) {
    return is_double ? vector_product<double>(*gemv, place, cublasDgemv)
                     : vector_product<float>(*gemv, place, cublasSgemv);
  }
  const cudaDataType type = is_double ? CUDA_R_64F : task.type == DType::f32 ? CUDA_R_32F : CUDA_R_16F;
  const cublasComputeType_t compute = is_double   ? CUBLAS_COMPUTE_64F
                                      : gemm.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                  : CUBLAS_COMPUTE_32F;
  static constexpr double kDoubles[] = {1, 0};
  static constexpr float kFloats[] = {1, 0};
  const void* alpha = is_double ? static_cast<const void*>(kDoubles) : kFloats;
  const void* beta = is_double ? static_cast<const void*>(kDoubles + 1) : kFloats + 1;
  const cublasOperation_t transpose_a = gemm.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t transpose_b = gemm.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  return [=, handle = handle_for(place.queue, kMode), at = place.buffers] {
    if (gemm.batch == 1) {
      return check(cublasGemmEx(handle, transpose_b, transpose_a, gemm.n, gemm.m, gemm.k, alpha, at[1], type,
                                gemm.b_pitch, at[0], type, gemm.a_pitch, beta, at[2], type, gemm.n, compute,
                                CUBLAS_GEMM_DEFAULT));
    }
    check(cublasGemmStridedBatchedEx(handle, transpose_b, transpose_a, gemm.n, gemm.m, gemm.k, alpha, at[1],
                                     type, gemm.b_pitch, gemm.b_size, at[0], type, gemm.a_pitch, gemm.a_size,
                                     beta, at[2], type, gemm.n, gemm.c_size, gemm.batch, compute,
                                     CUBLAS_GEMM_DEFAULT));
  };
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = [](const polykern::PeerTask& task) { return task.operation == "matmul"; };
  polykern::peers::set_calls(peer, polykern::peers::prepare<CUBLAS_DEFAULT_MATH>);
  // By default it may add the parts of a split k in f16, which can break the bounds that both sides must
  // keep.
  const auto stricter = std::make_shared<polykern::Peer>(peer);
  polykern::peers::set_calls(*stricter,
                             polykern::peers::prepare<CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION>);
  stricter->build = "with reduced-precision reduction disallowed, as its default was out of bounds";
  peer.stricter = stricter;
}
