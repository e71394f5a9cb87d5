#include "host/arrays/program.hpp"

#include <numeric>

#include "host/arrays/evaluation.hpp"
#include "runtime/core/internals.hpp"

namespace polykern::arrays {
namespace {

template <class Item, class Equal = std::equal_to<>>
std::uint16_t index_in(std::vector<Item>& items, const Item& item, Equal equal = {}) {
  const auto found = std::ranges::find_if(items, [&](const Item& other) { return equal(other, item); });
  const auto index = static_cast<std::uint16_t>(found - items.begin());
  if (found == items.end()) items.push_back(item);
  return index;
}

class Lowering {
 public:
  Lowering(Evaluation& evaluation, Program& program) : evaluation_(evaluation), program_(program) {}

  std::uint16_t step_of(const Expression& x) {
    const Node& node = *x.node();
    // A node that only one parent holds cannot be met twice.
    if (x.node().use_count() == 1 || node.kind == Kind::view) return add_steps(node);
    const auto found = std::ranges::find(shared_, &node, &Shared::first);
    if (found != shared_.end()) return found->second;
    const std::uint16_t step = add_steps(node);
    shared_.emplace_back(&node, step);
    return step;
  }

  std::uint16_t add_steps(const Node& node) {
    if (node.kind == Kind::view || node.kind == Kind::position) return add_walk(node);
    if (node.kind == Kind::checked) {
      evaluation_.require(node.check);
      return step_of(node.operands[0]);
    }
    Step step{.kind = node.kind, .type = node.type};
    for (const Expression& operand : node.operands) step.operands[step.operand_count++] = step_of(operand);
    if (!node.operands.empty()) step.from = node.operands[0].dtype();
    switch (node.kind) {
      case Kind::scalar:
        step.item = static_cast<std::uint16_t>(program_.scalars.size());
        program_.scalars.push_back(node.bits[0]);
        if (node.type == DType::c128) program_.scalars.push_back(node.bits[1]);
        break;
      case Kind::gather:
      case Kind::search_left:
      case Kind::search_right:
        step.item = array_of(node.source);
        break;
      case Kind::cast:
        return add_cast(step.operands[0], node.type);
      case Kind::function:
        step.item = index_in(program_.functions, node.function);
        break;
      case Kind::operation:
        step.item = node.row;
        if (node.type != DType::boolean && node.type != register_type(node.type))
          return add_cast(add(step), node.type);
        break;
      default:
        break;
    }
    return add(step);
  }

 private:
  using Shared = std::pair<const Node*, std::uint16_t>;

  std::uint16_t add(const Step& step) {
    program_.steps.push_back(step);
    return static_cast<std::uint16_t>(program_.steps.size() - 1);
  }

  std::uint16_t array_of(const Source& source) {
    return index_in(program_.arrays, evaluation_.array_of(source),
                    [](const AnyArray& one, const AnyArray& other) {
                      return same_array(one, other) && one.dtype() == other.dtype();
                    });
  }

  // Equal views are loaded once.
  std::uint16_t add_walk(const Node& node) {
    const Walk walk{node.kind == Kind::view ? array_of(node.source) : Walk::kNoArray, node.type, node.layout};
    const std::uint16_t item = index_in(program_.walks, walk);
    const auto found = std::ranges::find_if(
        program_.steps, [&](const Step& step) { return step.kind == Kind::view && step.item == item; });
    if (found != program_.steps.end()) return static_cast<std::uint16_t>(found - program_.steps.begin());
    return add({.kind = Kind::view, .type = node.type, .item = item});
  }

  std::uint16_t add_cast(std::uint16_t operand, DType type) {
    return add({Kind::cast, type, register_type(program_.steps[operand].type), 1, 0, {operand}});
  }

  Evaluation& evaluation_;
  Program& program_;
  std::vector<Shared> shared_;
};

// The first and last element that a layout reaches.
std::pair<std::int64_t, std::int64_t> reach_of(const Layout& layout, const Program& program) {
  std::pair reach(layout.offset, layout.offset);
  for (std::size_t axis = 0; axis < program.rank; ++axis) {
    (layout.strides[axis] < 0 ? reach.first : reach.second) +=
        layout.strides[axis] * static_cast<std::int64_t>(program.extents[axis] - 1);
  }
  return reach;
}

void swap_axes(Program& program, std::size_t first, std::size_t second) {
  if (first == second) return;
  std::swap(program.extents[first], program.extents[second]);
  for (Walk& walk : program.walks) std::swap(walk.layout.strides[first], walk.layout.strides[second]);
}

}  // namespace

Program lower(Evaluation& evaluation, std::initializer_list<const Expression*> results, const Shape& shape) {
  Program program{.count = count_of(shape), .rank = shape.size()};
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    program.extents[axis] = shape[shape.size() - 1 - axis];
  const Node& root = *(*results.begin())->node();
  program.steps.reserve(root.nodes);
  program.walks.reserve(root.leaves + 1);
  program.arrays.reserve(root.leaves);
  Lowering lowering(evaluation, program);
  for (const Expression* result : results)
    program.results.at(program.result_count++) =
        results.size() == 1 ? lowering.add_steps(root) : lowering.step_of(*result);
  return program;
}

void Program::merge_axes() {
  std::size_t merged = 0;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (extents[axis] == 1) continue;
    const auto continues = [&](const Walk& walk) {
      const Strides& strides = walk.layout.strides;
      return strides[axis] == strides[merged - 1] * static_cast<std::int64_t>(extents[merged - 1]);
    };
    if (merged != 0 && std::ranges::all_of(walks, continues)) {
      extents[merged - 1] *= extents[axis];
    } else {
      swap_axes(*this, merged++, axis);
    }
  }
  rank = std::max<std::size_t>(merged, 1);
  if (merged != 0) return;
  // One element counts as contiguous, so that it shares the kernel of longer vectors.
  extents[0] = 1;
  for (Walk& walk : walks) walk.layout.strides[0] = 1;
}

void Program::order_axes_for_target() {
  const Strides& target = walks.back().layout.strides;
  for (std::size_t sorted = 1; sorted < rank; ++sorted) {
    for (std::size_t axis = sorted; axis > 0 && std::abs(target[axis]) < std::abs(target[axis - 1]); --axis)
      swap_axes(*this, axis, axis - 1);
  }
  merge_axes();
  for (std::size_t axis = 2; axis < rank; ++axis) {
    const auto is_contiguous = [&](const Walk& walk) {
      return walk.array != Walk::kNoArray && std::abs(walk.layout.strides[0]) > 1 &&
             std::abs(walk.layout.strides[axis]) == 1;
    };
    if (std::ranges::any_of(walks, is_contiguous)) return swap_axes(*this, 1, axis);
  }
}

bool Program::is_transposed(const Walk& walk) const {
  return rank > 1 && walk.array != Walk::kNoArray && std::abs(walk.layout.strides[0]) > 1 &&
         std::abs(walk.layout.strides[1]) == 1;
}

bool Program::conflicts_with(const Node& view) const {
  const AnyArray& target = view.source.array.value();
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    if (!overlap(arrays[index], target)) continue;
    const auto reads_anywhere = [&](const Step& step) {
      return step.kind >= Kind::gather && step.kind <= Kind::search_right && step.item == index;
    };
    if (!same_array(arrays[index], target) || size_of(arrays[index].dtype()) != size_of(view.type) ||
        std::ranges::any_of(steps, reads_anywhere))
      return true;
    const auto written = reach_of(view.layout, *this);
    for (const Walk& walk : walks) {
      const auto read = reach_of(walk.layout, *this);
      if (walk.array == index && walk.layout != view.layout && read.first <= written.second &&
          written.first <= read.second)
        return true;
    }
  }
  return false;
}

}  // namespace polykern::arrays
