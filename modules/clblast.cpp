#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <stdexcept>

#include "modules/matmul.hpp"

namespace polykern::peers {
namespace {

template <class T>
clblast::StatusCode multiply(const Gemm& gemm, const PeerPlace& place) {
  const auto transposition = [](bool transposed) {
    return transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo;
  };
  auto* queue = static_cast<cl_command_queue>(place.queue);
  auto* const a = static_cast<cl_mem>(place.buffers[0]);
  auto* const b = static_cast<cl_mem>(place.buffers[1]);
  auto* const c = static_cast<cl_mem>(place.buffers[2]);
  if (gemm.batch == 1) {
    return clblast::Gemm<T>(clblast::Layout::kRowMajor, transposition(gemm.transpose_a),
                            transposition(gemm.transpose_b), gemm.m, gemm.n, gemm.k, 1, a, 0, gemm.a_pitch, b,
                            0, gemm.b_pitch, 0, c, 0, gemm.n, &queue);
  }
  return clblast::GemmStridedBatched<T>(clblast::Layout::kRowMajor, transposition(gemm.transpose_a),
                                        transposition(gemm.transpose_b), gemm.m, gemm.n, gemm.k, 1, a, 0,
                                        gemm.a_pitch, gemm.a_size, b, 0, gemm.b_pitch, gemm.b_size, 0, c, 0,
                                        gemm.n, gemm.c_size, gemm.batch, &queue);
}

std::function<void()> prepare(const PeerTask& task, const PeerPlace& place) {
  return [gemm = Gemm(task), place, call = task.type == DType::f32 ? multiply<float> : multiply<double>] {
    if (const clblast::StatusCode status = call(gemm, place); status != clblast::StatusCode::kSuccess)
      throw std::runtime_error("CLBlast failed with status " + std::to_string(static_cast<int>(status)));
  };
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = polykern::peers::Gemm::in_full_precision;
  polykern::peers::set_calls(peer, polykern::peers::prepare);
}
