#include "host/arrays/node.hpp"

#include <fmt/core.h>

#include <numeric>
#include <unordered_set>

#include "host/arrays/evaluation.hpp"
#include "runtime/core/int128.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace arrays {
namespace {

// OpenCL promises a kernel only 1 KiB of arguments, and compilers slow down on long functions.
constexpr std::size_t kMostLeaves = 48;
constexpr std::size_t kMostNodes = 512;
// Evaluating a tree and destroying it both recurse.
constexpr std::size_t kMostDepth = 2000;

std::size_t own_leaves(const Node& node) {
  return node.kind >= Kind::view && node.kind <= Kind::search_right ? 1 : 0;
}

void add_up_operands(Node& node) {
  node.nodes = node.depth = 1;
  node.leaves = own_leaves(node);
  const auto descend = [&](const Expression& inner) {
    node.depth = std::max(node.depth, inner.node()->depth + 1);
  };
  for (const Expression& operand : node.operands) {
    node.nodes += operand.node()->nodes;
    node.leaves += operand.node()->leaves;
    descend(operand);
  }
  if (node.source.stage) std::ranges::for_each(node.source.stage->inputs, descend);
  if (node.check) descend(node.check->indices);
  if (node.before_reshape) descend(*node.before_reshape);
}

bool fits_one_kernel(const Node& node) { return node.nodes <= kMostNodes && node.leaves <= kMostLeaves; }

// The sums count a shared operand each time it is used, so they are made exact once they matter.
void count_nodes(Node& node) {
  add_up_operands(node);
  if (fits_one_kernel(node)) return;
  node.nodes = node.leaves = 0;
  for_each_node(Expression({std::shared_ptr<void>(), &node}), false, [&](const Node& inner) {
    ++node.nodes;
    node.leaves += own_leaves(inner);
  });
}

Expression make_counted(Node&& node) {
  require_rank(node.shape);
  core::checked_bytes(node.shape, size_of(node.type));
  if (node.depth > kMostDepth)
    throw InputError(
        fmt::format("an expression may nest {} operations: evaluate a part of it first", kMostDepth));
  return Expression(std::make_shared<const Node>(std::move(node)));
}

Expression view_of(const AnyArray& array, DType type, const Shape& shape, Layout layout) {
  if (type == DType::opaque) throw TypeError("an expression needs numbers, and this array holds records");
  const std::size_t first_byte = core::Internals::first_byte(array);
  if (first_byte % size_of(type) != 0) {
    throw InputError(
        fmt::format("a slice of {} for an expression must start at a multiple of {} bytes, not at {}",
                    name_of(type), size_of(type), first_byte));
  }
  layout.offset += static_cast<std::int64_t>(first_byte / size_of(type));
  return make({.kind = Kind::view,
               .type = type,
               .shape = shape,
               .source = {core::Internals::whole(array)},
               .layout = std::move(layout)});
}

Expression checked_view(const View& view) {
  const std::size_t rank = view.shape.size();
  require_rank(view.shape);
  if (view.strides.size() != rank)
    throw InputError(fmt::format("a view of shape {} needs {} strides, not {}", core::describe(view.shape),
                                 rank, view.strides.size()));
  if (core::checked_bytes(view.shape, 1) == 0) return view_of(view.array, view.array.dtype(), view.shape, {});
  Layout layout{view.offset};
  core::Int128 first = view.offset;
  core::Int128 last = view.offset;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    (view.strides[axis] < 0 ? first : last) += core::Int128{view.strides[axis]} * (view.shape[axis] - 1);
    if (view.shape[axis] > 1) layout.strides[rank - 1 - axis] = view.strides[axis];
  }
  if (first < 0 || last >= view.array.size()) {
    throw InputError(fmt::format("a view of shape {} reaches elements {} to {} of an array of {}",
                                 core::describe(view.shape), first.text(), last.text(), view.array.size()));
  }
  return view_of(view.array, view.array.dtype(), view.shape, layout);
}

}  // namespace

std::size_t Source::size() const { return array ? array->size() : count_of(stage->shape); }

Layout dense_layout(const Shape& shape) {
  require_rank(shape);
  Layout layout;
  std::size_t stride = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t extent = shape[shape.size() - 1 - axis];
    if (extent > 1) layout.strides[axis] = static_cast<std::int64_t>(stride);
    stride *= extent;
  }
  return layout;
}

Expression make(Node&& node) {
  count_nodes(node);
  return make_counted(std::move(node));
}

Expression make_elementwise(Node&& node) {
  for (const Expression& operand : node.operands) {
    if (operand.shape().empty() || operand.shape() == node.shape) continue;
    node.shape = node.shape.empty() ? operand.shape() : broadcast_shapes(node.shape, operand.shape());
  }
  for (count_nodes(node); !fits_one_kernel(node); count_nodes(node)) {
    Expression& largest =
        *std::ranges::max_element(node.operands, {}, [](const Expression& x) { return x.node()->nodes; });
    largest = staged(largest);
  }
  return make_counted(std::move(node));
}

Expression make_stage(Stage stage) {
  Node node{
      .kind = Kind::view, .type = stage.type, .shape = stage.shape, .layout = dense_layout(stage.shape)};
  node.source.stage = std::make_shared<const Stage>(std::move(stage));
  return make(std::move(node));
}

Expression staged(const Expression& x) {
  return make_stage(
      {x.dtype(), x.shape(), {x}, [](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
         evaluation.fill(result, stage.inputs[0]);
       }});
}

bool has_room_to_grow(const Expression& x) {
  return x.node()->nodes <= kMostNodes / 2 && x.node()->leaves <= kMostLeaves / 2;
}

Expression positions(const Shape& shape, const Layout& layout) {
  return relaid({.kind = Kind::position, .type = DType::i64}, shape, layout);
}

Expression index_along(const Shape& shape, std::size_t axis) {
  Shape own(shape.size(), 1);
  own[axis] = shape[axis];
  return positions(own, dense_layout(own));
}

void for_each_node(const Expression& x, bool enters_stages, const std::function<void(const Node&)>& visit) {
  std::unordered_set<const Node*> seen{x.node().get()};
  std::vector<const Node*> pending{x.node().get()};
  const auto queue = [&](const Expression& inner) {
    if (seen.insert(inner.node().get()).second) pending.push_back(inner.node().get());
  };
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    visit(node);
    std::ranges::for_each(node.operands, queue);
    if (enters_stages && node.source.stage) std::ranges::for_each(node.source.stage->inputs, queue);
  }
}

void require_rank(const Shape& shape) {
  if (shape.size() > kMostAxes)
    throw InputError(fmt::format("an expression may have {} axes, not {}", kMostAxes, shape.size()));
}

void require_broadcast(const Shape& from, const Shape& to) {
  const auto fits = [](std::size_t extent, std::size_t wanted) { return extent == wanted || extent == 1; };
  if (from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(), fits)) return;
  throw InputError(
      fmt::format("the shape {} does not broadcast to {}", core::describe(from), core::describe(to)));
}

void refuse_index(std::string_view index, std::size_t axis, std::size_t extent) {
  throw IndexError(
      fmt::format("the index {} is out of range for axis {}, whose extent is {}", index, axis, extent));
}

std::size_t checked_axis(int axis, std::size_t rank) {
  const auto axes = static_cast<int>(rank);
  if (axis < -axes || axis >= axes)
    throw IndexError(fmt::format("there is no axis {} among {} {}", axis, rank, rank == 1 ? "axis" : "axes"));
  return axis < 0 ? axis + axes : axis;
}

std::vector<bool> marked_axes(const std::vector<int>& axes, std::size_t rank) {
  const bool is_all = axes.size() == 1 && axes[0] == every_axis;
  std::vector<bool> marked(rank, is_all);
  if (is_all) return marked;
  for (const int axis : axes) {
    if (marked[checked_axis(axis, rank)])
      throw InputError(fmt::format("axis {} is given twice", checked_axis(axis, rank)));
    marked[checked_axis(axis, rank)] = true;
  }
  return marked;
}

std::size_t count_of(std::span<const std::size_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

}  // namespace arrays

Expression::Expression(const AnyArray& array)
    : Expression(arrays::view_of(array, array.dtype(), array.shape(), arrays::dense_layout(array.shape()))) {}
Expression::Expression(const Array<bool>& array)
    : Expression(array.slice(0, DType::boolean, array.shape())) {}
Expression::Expression(const View& view) : Expression(arrays::checked_view(view)) {}

DType Expression::dtype() const { return node_->type; }
const Shape& Expression::shape() const { return node_->shape; }
std::size_t Expression::size() const { return arrays::count_of(node_->shape); }

std::optional<View> Expression::view() const {
  if (node_->kind != arrays::Kind::view || !node_->source.array) return std::nullopt;
  View view{node_->source.array->reshaped({node_->source.array->size()}), shape(), {}, node_->layout.offset};
  for (std::size_t axis = shape().size(); axis-- > 0;) view.strides.push_back(node_->layout.strides[axis]);
  return view;
}

void Expression::for_each_array(const std::function<void(const AnyArray&)>& visit) const {
  const auto visit_source = [&](const arrays::Node& node) {
    if (node.source.array) visit(*node.source.array);
  };
  // A shallow tree is not worth the set that keeps a shared node from being walked twice.
  constexpr std::size_t kShallow = 3;
  if (node_->depth > kShallow || node_->source.stage) return arrays::for_each_node(*this, true, visit_source);
  visit_source(*node_);
  for (const Expression& operand : node_->operands) operand.for_each_array(visit);
}

Shape broadcast_shapes(const Shape& first, const Shape& second) {
  Shape shape = first.size() < second.size() ? second : first;
  const Shape& shorter = first.size() < second.size() ? first : second;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::size_t& extent = shape[shape.size() - shorter.size() + axis];
    if (extent == 1) extent = shorter[axis];
    if (extent == shorter[axis] || shorter[axis] == 1) continue;
    throw InputError(fmt::format("the shapes {} and {} do not broadcast together", core::describe(first),
                                 core::describe(second)));
  }
  return shape;
}

}  // namespace polykern
