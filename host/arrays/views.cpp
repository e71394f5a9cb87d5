// Views change the layout of each leaf of an expression, and nothing else.
#include <fmt/format.h>

#include <numeric>
#include <unordered_map>

#include "host/arrays/node.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace arrays {
namespace {

// An axis of a view: it steps along an axis of the original, or with a step of 0 along none.
struct ViewAxis {
  std::size_t extent;
  std::size_t original = 0;
  std::int64_t step = 0;
};

// `starts` are the original's indices of the view's first element; by default 0.
Expression viewed(const Expression& x, const std::vector<ViewAxis>& axes,
                  const std::vector<std::int64_t>& starts = {}) {
  Shape shape;
  for (const ViewAxis& axis : axes) shape.push_back(axis.extent);
  require_rank(shape);
  const std::size_t last = x.shape().size() - 1;
  return with_leaves(x, shape, [&](const Node& leaf) {
    Layout layout{leaf.layout.offset};
    for (std::size_t axis = 0; axis < starts.size(); ++axis)
      layout.offset += starts[axis] * leaf.layout.strides[last - axis];
    for (std::size_t place = 0; place < axes.size(); ++place) {
      const ViewAxis& axis = axes[axes.size() - 1 - place];
      if (axis.step != 0 && axis.extent > 1)
        layout.strides[place] = axis.step * leaf.layout.strides[last - axis.original];
    }
    return relaid(leaf, shape, layout);
  });
}

// The first index of a slice, and how many it has.
std::pair<std::int64_t, std::size_t> resolve_slice(const Index& index, std::int64_t extent) {
  if (index.step == 0) throw InputError("a slice's step cannot be 0");
  const bool is_backward = index.step < 0;
  const auto bound = [&](std::optional<std::int64_t> given, bool is_at_end) {
    const std::int64_t shift = is_backward ? -1 : 0;
    if (!given) return (is_at_end ? extent : 0) + shift;
    return std::clamp(*given < 0 ? *given + extent : *given, shift, extent + shift);
  };
  const std::int64_t start = bound(index.start, is_backward);
  const std::int64_t length = bound(index.stop, !is_backward) - start;
  if (length == 0 || (length < 0) != is_backward) return {0, 0};
  return {start, (length + (is_backward ? 1 : -1)) / index.step + 1};
}

// Axes that a leaf steps through at one stride.
struct Run {
  std::size_t extent;
  std::int64_t stride;
};

// Fastest first.
std::vector<Run> runs_of(const Shape& shape, const Strides& strides) {
  std::vector<Run> runs;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t extent = shape[shape.size() - 1 - axis];
    if (extent == 1) continue;
    if (!runs.empty() &&
        strides[axis] == runs.back().stride * static_cast<std::int64_t>(runs.back().extent)) {
      runs.back().extent *= extent;
    } else {
      runs.push_back({extent, strides[axis]});
    }
  }
  return runs;
}

// Nothing if an axis of the shape straddles two runs.
std::optional<Strides> strides_within(std::vector<Run> runs, const Shape& shape) {
  Strides strides{};
  auto run = runs.begin();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t extent = shape[shape.size() - 1 - axis];
    if (extent == 1) continue;
    if (run->extent % extent != 0) return std::nullopt;
    strides[axis] = run->stride;
    run->stride *= static_cast<std::int64_t>(extent);
    if ((run->extent /= extent) == 1) ++run;
  }
  return strides;
}

Shape resolve_shape(const std::vector<std::int64_t>& wanted, const Expression& x) {
  Shape shape;
  for (const std::int64_t extent : wanted) shape.push_back(extent < 0 ? 1 : extent);
  const std::size_t known = core::checked_bytes(shape, 1);
  const auto open = std::ranges::find(wanted, -1);
  if (open != wanted.end() && known != 0) shape[open - wanted.begin()] = x.size() / known;
  const auto negatives = std::ranges::count_if(wanted, [](std::int64_t extent) { return extent < 0; });
  if (negatives == (open != wanted.end() && known != 0 ? 1 : 0) && count_of(shape) == x.size()) return shape;
  throw InputError(
      fmt::format("the shape {} cannot become ({})", core::describe(x.shape()), fmt::join(wanted, ", ")));
}

}  // namespace

Expression with_leaves(const Expression& x, const Shape& shape,
                       const std::function<Expression(const Node&)>& rewrite) {
  std::unordered_map<const Node*, Expression> done;
  const auto rebuild = [&](const auto& self, const Expression& old) -> Expression {
    const Node& node = *old.node();
    if (node.kind == Kind::scalar && &old != &x) return old;
    if (const auto found = done.find(&node); found != done.end()) return found->second;
    if (node.kind == Kind::view || node.kind == Kind::position)
      return done.emplace(&node, rewrite(node)).first->second;
    Node copy = node;
    copy.shape = shape;
    copy.number.reset();
    copy.before_reshape.reset();
    for (std::size_t index = 0; index < node.operands.size(); ++index)
      copy.operands[index] = self(self, node.operands[index]);
    return done.emplace(&node, make(std::move(copy))).first->second;
  };
  return rebuild(rebuild, x);
}

Expression relaid(const Node& leaf, const Shape& shape, Layout layout) {
  require_rank(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[shape.size() - 1 - axis] <= 1) layout.strides[axis] = 0;
  }
  return make(
      {.kind = leaf.kind, .type = leaf.type, .shape = shape, .source = leaf.source, .layout = layout});
}

Expression leaf_at(const Node& leaf, const Shape& shape, const Expression& offsets) {
  if (leaf.kind == Kind::position) return broadcast_to(offsets, shape);
  return make({.kind = Kind::gather,
               .type = leaf.type,
               .shape = shape,
               .operands = {offsets, scalar(std::max<std::size_t>(leaf.source.size(), 1) - 1, DType::i64)},
               .source = leaf.source});
}

Expression slice_along(const Expression& x, std::size_t axis, const Index& index) {
  std::vector<Index> indices(axis);
  indices.push_back(index);
  return slice(x, indices);
}

}  // namespace arrays

Expression slice(const Expression& x, const std::vector<Index>& indices) {
  const Shape& shape = x.shape();
  const std::size_t used =
      std::ranges::count_if(indices, [](const Index& index) { return index.kind <= Index::Kind::element; });
  if (used > shape.size())
    throw IndexError(fmt::format("{} indices are too many for the shape {}", used, core::describe(shape)));
  if (std::ranges::count(indices, Index::Kind::ellipsis, &Index::kind) > 1)
    throw IndexError("a slice may have only one ellipsis");
  std::vector<arrays::ViewAxis> axes;
  std::vector<std::int64_t> starts;
  const auto take_whole = [&](std::size_t count) {
    for (; count != 0; --count) {
      axes.push_back({shape[starts.size()], starts.size(), 1});
      starts.push_back(0);
    }
  };
  for (const Index& index : indices) {
    if (index.kind == Index::Kind::newaxis) axes.push_back({1});
    if (index.kind == Index::Kind::ellipsis) take_whole(shape.size() - used);
    if (index.kind > Index::Kind::element) continue;
    const auto extent = static_cast<std::int64_t>(shape[starts.size()]);
    if (index.kind == Index::Kind::slice) {
      const auto [start, count] = arrays::resolve_slice(index, extent);
      axes.push_back({count, starts.size(), index.step});
      starts.push_back(start);
    } else {
      const std::int64_t element = index.start.value_or(0);
      if (element < -extent || element >= extent)
        arrays::refuse_index(std::to_string(element), starts.size(), extent);
      starts.push_back(element < 0 ? element + extent : element);
    }
  }
  take_whole(shape.size() - starts.size());
  return arrays::viewed(x, axes, starts);
}

Expression Expression::operator[](const Index& first) const { return slice(*this, {first}); }
Expression Expression::operator()(const Index& first, const Index& second) const {
  return slice(*this, {first, second});
}
Expression Expression::operator()(const Index& first, const Index& second, const Index& third) const {
  return slice(*this, {first, second, third});
}

Expression Expression::t() const {
  if (shape().size() < 2)
    throw InputError("a transpose needs two axes, not the shape " + core::describe(shape()));
  return moveaxis(*this, -1, -2);
}

Expression permute_dims(const Expression& x, const std::vector<int>& axes) {
  const Shape& shape = x.shape();
  if (axes.size() != shape.size())
    throw InputError(fmt::format("the axes ({}) are no permutation for the shape {}", fmt::join(axes, ", "),
                                 core::describe(shape)));
  arrays::marked_axes(axes, shape.size());
  std::vector<arrays::ViewAxis> permuted;
  for (const int axis : axes) {
    const std::size_t original = arrays::checked_axis(axis, shape.size());
    permuted.push_back({shape[original], original, 1});
  }
  return std::ranges::is_sorted(permuted, {}, &arrays::ViewAxis::original) ? x : arrays::viewed(x, permuted);
}

Expression moveaxis(const Expression& x, int from, int to) {
  std::vector<int> axes(x.shape().size());
  std::iota(axes.begin(), axes.end(), 0);
  const auto moved = static_cast<int>(arrays::checked_axis(from, axes.size()));
  const auto place = static_cast<int>(arrays::checked_axis(to, axes.size()));
  axes.erase(axes.begin() + moved);
  axes.insert(axes.begin() + place, moved);
  return permute_dims(x, axes);
}

Expression reshape(const Expression& x, const std::vector<std::int64_t>& wanted) {
  using namespace arrays;
  const Shape shape = resolve_shape(wanted, x);
  if (shape == x.shape()) return x;
  const Expression original = x.node()->before_reshape.value_or(x);
  const Expression place = positions(shape, dense_layout(shape));
  bool gathers = false;
  const auto rewrite = [&](const Node& leaf) {
    if (x.size() == 0) return relaid(leaf, shape, {});
    const std::vector<Run> runs = runs_of(original.shape(), leaf.layout.strides);
    if (const auto strides = strides_within(runs, shape))
      return relaid(leaf, shape, {leaf.layout.offset, *strides});
    gathers = true;
    Expression offsets = leaf.layout.offset;
    Expression rest = place;
    for (const Run& run : runs) {
      if (run.stride != 0) offsets = offsets + (&run == &runs.back() ? rest : rest % run.extent) * run.stride;
      rest = floor_divide(rest, run.extent);
    }
    return leaf_at(leaf, shape, offsets);
  };
  const Expression result = with_leaves(original, shape, rewrite);
  if (!gathers) return result;
  if (!has_room_to_grow(result)) return reshape(staged(original), shape);
  Node node = *result.node();
  node.before_reshape = original;
  return make(std::move(node));
}

Expression broadcast_to(const Expression& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  arrays::require_broadcast(x.shape(), shape);
  return arrays::with_leaves(
      x, shape, [&](const arrays::Node& leaf) { return arrays::relaid(leaf, shape, leaf.layout); });
}

Expression expand_dims(const Expression& x, const std::vector<int>& axes) {
  if (axes == std::vector{every_axis}) throw InputError("expand_dims needs the place of each new axis");
  std::vector<Index> indices;
  for (const bool is_new : arrays::marked_axes(axes, x.shape().size() + axes.size()))
    indices.push_back(is_new ? newaxis : Index());
  return slice(x, indices);
}

Expression squeeze(const Expression& x, const std::vector<int>& axes) {
  std::vector<Index> indices;
  for (const bool goes : arrays::marked_axes(axes, x.shape().size())) {
    if (goes && x.shape()[indices.size()] != 1) {
      throw InputError(fmt::format("axis {} of the shape {} cannot be squeezed, since its extent is not 1",
                                   indices.size(), core::describe(x.shape())));
    }
    indices.push_back(goes ? Index(0) : Index());
  }
  return slice(x, indices);
}

Expression flip(const Expression& x, const std::vector<int>& axes) {
  std::vector<Index> indices;
  for (const bool is_flipped : arrays::marked_axes(axes, x.shape().size()))
    indices.emplace_back(end, end, is_flipped ? -1 : 1);
  return slice(x, indices);
}

std::vector<Expression> unstack(const Expression& x, int axis) {
  const Expression moved = moveaxis(x, axis, 0);
  std::vector<Expression> parts;
  for (std::size_t index = 0; index < moved.shape()[0]; ++index) parts.push_back(moved[index]);
  return parts;
}

std::vector<Expression> meshgrid(const std::vector<Expression>& vectors, bool cartesian) {
  const auto axis_of = [&](std::size_t index) {
    return cartesian && vectors.size() > 1 && index < 2 ? 1 - index : index;
  };
  std::vector<arrays::ViewAxis> axes(vectors.size());
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    if (vectors[index].shape().size() != 1)
      throw InputError("meshgrid takes vectors, not the shape " + core::describe(vectors[index].shape()));
    axes[axis_of(index)] = {vectors[index].size()};
  }
  std::vector<Expression> grids;
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    std::vector<arrays::ViewAxis> own = axes;
    own[axis_of(index)].step = 1;
    grids.push_back(arrays::viewed(vectors[index], own));
  }
  return grids;
}

}  // namespace polykern
