// Between boards, at a bit a cell, and arrays.
#include <polykern/algorithms.hpp>
#include <polykern/life.hpp>

#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

constexpr std::size_t kCellsInWord = 32;

Expression bit_numbers() { return arange(0, kCellsInWord, 1, DType::u32); }

}  // namespace

LifeBoard life_board(const Device& device, const Expression& cells) {
  if (cells.shape().size() != 2)
    throw InputError("a board is a matrix, not the shape " + core::describe(cells.shape()));
  const LifeBoard board(cells.shape()[1], cells.shape()[0]);
  const std::size_t words = board.words().shape()[1];
  const Expression whole_words = concat(
      {astype(cells, DType::boolean), full({board.height(), words * kCellsInWord - board.width()}, false)},
      1);
  const Expression bits =
      astype(reshape(whole_words, Shape{board.height(), words, kCellsInWord}), DType::u32);
  assign(device, board.words(), sum(bits << bit_numbers(), {.axes = {2}}, DType::u32));
  return board;
}

Expression life_cells(const LifeBoard& board) {
  const Expression is_alive = (expand_dims(board.words(), {2}) >> bit_numbers() & 1) != 0;
  return reshape(is_alive, Shape{board.height(), is_alive.size() / board.height()})({}, {0, board.width()});
}

}  // namespace polykern
