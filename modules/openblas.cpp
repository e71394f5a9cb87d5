#include <cblas.h>

#include "modules/matmul.hpp"

namespace polykern::peers {
namespace {

// It has no call for a batch, so that is a loop.
template <class T, class GemmCall, class GemvCall>
std::function<void()> product(const Gemm& gemm, const PeerPlace& place, GemmCall matrix_call,
                              GemvCall vector_call) {
  const auto transposition = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  return [=, gemv = gemm.as_gemv()] {
    for (long matrix = 0; matrix < gemm.batch; ++matrix) {
      const T* inputs[] = {static_cast<const T*>(place.buffers[0]) + matrix * gemm.a_size,
                           static_cast<const T*>(place.buffers[1]) + matrix * gemm.b_size};
      T* c = static_cast<T*>(place.buffers[2]) + matrix * gemm.c_size;
      if (gemv) {
        // What its users would call, and much quicker than its product. A beta of 0 may keep an old NaN.
        std::fill_n(c, gemm.c_size, T{0});
        vector_call(CblasRowMajor, transposition(gemv->transposed), gemv->rows, gemv->columns, 1,
                    inputs[gemv->matrix], gemv->columns, inputs[1 - gemv->matrix], 1, 1, c, 1);
      } else {
        matrix_call(CblasRowMajor, transposition(gemm.transpose_a), transposition(gemm.transpose_b), gemm.m,
                    gemm.n, gemm.k, 1, inputs[0], gemm.a_pitch, inputs[1], gemm.b_pitch, 0, c, gemm.n);
      }
    }
  };
}

std::function<void()> prepare(const PeerTask& task, const PeerPlace& place) {
  openblas_set_num_threads(static_cast<int>(place.threads));
  if (task.type == DType::f32) return product<float>(Gemm(task), place, cblas_sgemm, cblas_sgemv);
  return product<double>(Gemm(task), place, cblas_dgemm, cblas_dgemv);
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = polykern::peers::Gemm::in_full_precision;
  polykern::peers::set_calls(peer, polykern::peers::prepare);
  peer.spin_seconds = 0.12;
  peer.build = openblas_get_config();
}
