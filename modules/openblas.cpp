#include <cblas.h>

#include "modules/matmul.hpp"

namespace polykern::peers {
namespace {

template <class T, class GemmCall, class GemvCall>
void multiply(const Gemm& gemm, const PeerPlace& place, GemmCall matrix_call, GemvCall vector_call) {
  const auto transposition = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  for (long matrix = 0; matrix < gemm.batch; ++matrix) {
    const T* a = static_cast<const T*>(place.buffers[0]) + matrix * gemm.a_size;
    const T* b = static_cast<const T*>(place.buffers[1]) + matrix * gemm.b_size;
    T* c = static_cast<T*>(place.buffers[2]) + matrix * gemm.c_size;
    if (gemm.n == 1 && !gemm.transpose_a) {
      // What its users would call, and much quicker than its product.
      std::fill_n(c, gemm.m, T{0});
      vector_call(CblasRowMajor, CblasNoTrans, gemm.m, gemm.k, 1, a, gemm.k, b, 1, 1, c, 1);
    } else {
      matrix_call(CblasRowMajor, transposition(gemm.transpose_a), transposition(gemm.transpose_b), gemm.m,
                  gemm.n, gemm.k, 1, a, gemm.a_pitch, b, gemm.b_pitch, 0, c, gemm.n);
    }
  }
}

void run(const PeerTask& task, const PeerPlace& place) {
  openblas_set_num_threads(static_cast<int>(place.threads));
  if (task.type == DType::f32) return multiply<float>(Gemm(task), place, cblas_sgemm, cblas_sgemv);
  multiply<double>(Gemm(task), place, cblas_dgemm, cblas_dgemv);
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = polykern::peers::Gemm::in_full_precision;
  peer.run = polykern::peers::run;
  peer.spin_seconds = 0.12;
  peer.build = openblas_get_config();
}
