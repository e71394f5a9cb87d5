#include "host/arrays/evaluation.hpp"

#include <fmt/core.h>

namespace polykern {
namespace arrays {
namespace {

using namespace std::string_view_literals;

bool is_dense_view(const Expression& x) {
  const Node& node = *x.node();
  return node.kind == Kind::view && node.layout.strides == dense_layout(node.shape).strides;
}

// A stage writes its result as it goes, so it may take the target's place only if it reads nothing of it.
bool can_run_into(const Expression& source, const Expression& target) {
  return source.node()->source.stage && is_whole_source(source) && is_whole_source(target) &&
         !reads(source, target.node()->source.array.value());
}

}  // namespace

bool is_whole_source(const Expression& x) {
  return is_dense_view(x) && x.node()->layout.offset == 0 && x.size() == x.node()->source.size();
}

bool reads(const Expression& x, const AnyArray& array) {
  bool found = false;
  x.for_each_array([&](const AnyArray& read) { found = found || overlap(read, array); });
  return found;
}

AnyArray temporary(DType type, Shape shape) {
  AnyArray array = scratch(type, std::move(shape));
  core::Internals::storage(array).mark_uninitialized();
  return array;
}

const Engine& engine_for(const Call& call, const Program& program) {
  if (call.info().capabilities().runs_host_code && program.functions.empty()) return host_engine();
  return call.variant() == "gpu"sv || call.variant() == "warp"sv ? gpu_engine() : span_engine();
}

void Evaluation::assign(const Expression& target, const Expression& source) {
  const Node& to = *target.node();
  const Node& from = *source.node();
  const AnyArray& array = to.source.array.value();
  if (from.before_reshape && from.shape == to.shape && is_dense_view(target))
    return assign(reshape(target, from.before_reshape->shape()), *from.before_reshape);
  if (from.source.stage && source.size() == target.size() && can_run_into(source, target) &&
      std::ranges::count(results_, from.source.stage, [](const auto& result) { return result.first; }) == 0)
    return run(*from.source.stage, array.reshaped(from.source.stage->shape));

  Program program = lower(*this, {&source}, to.shape);
  if (program.count == 0) return;
  if (program.conflicts_with(to)) {
    const AnyArray copy = temporary(from.type, from.shape);
    fill(copy, source);
    return assign(target, copy);
  }
  const auto is_target = [&](const AnyArray& input) { return same_array(input, array); };
  const bool replaces_all = program.count == array.size() && std::ranges::none_of(program.arrays, is_target);
  program.walks.push_back({Walk::kNoArray, to.type, to.layout});
  program.order_axes_for_target();
  engine_for(call_, program).map(call_, program, {array, replaces_all ? Access::out : Access::inout});
}

void Evaluation::fill(const AnyArray& result, const Expression& source) {
  assign(result.reshaped(source.shape()), source);
}

void Evaluation::scatter(const AnyArray& target, const Expression& offsets, const Expression& values) {
  const auto detached = [&](const Expression& x) {
    return broadcast_to(reads(x, target) ? staged(x) : x, offsets.shape());
  };
  const Expression safe_values = detached(values);
  const Expression safe_offsets = detached(offsets);
  const Program program = program_of({&safe_values, &safe_offsets});
  if (program.count != 0) engine_for(call_, program).map(call_, program, {target, Access::inout});
}

AnyArray Evaluation::compact(const Expression& values, const Expression& mask) {
  const auto allocate = [&](std::size_t count) { return AnyArray::uninitialized(values.dtype(), {count}); };
  const Expression is_kept = astype(mask, DType::boolean);
  const Program program = program_of({&values, &is_kept});
  return program.count == 0 ? allocate(0) : engine_for(call_, program).compact(call_, program, allocate);
}

AnyArray Evaluation::copy_of(const Expression& x) {
  AnyArray result = AnyArray::uninitialized(x.dtype(), x.shape());
  assign(result, x);
  return result;
}

AnyArray Evaluation::dense(const Expression& x) {
  if (is_whole_source(x)) return array_of(x.node()->source).reshaped(x.shape());
  AnyArray result = temporary(x.dtype(), x.shape());
  assign(result, x);
  return result;
}

Program Evaluation::program_of(std::initializer_list<const Expression*> results) {
  Program program = lower(*this, results, (*results.begin())->shape());
  program.merge_axes();
  return program;
}

const AnyArray& Evaluation::array_of(const Source& source) {
  if (source.array) return *source.array;
  for (const auto& [stage, result] : results_) {
    if (stage == source.stage) return result;
  }
  const AnyArray result = temporary(source.stage->type, source.stage->shape);
  run(*source.stage, result);
  return results_.emplace_back(source.stage, result).second;
}

void Evaluation::run(const Stage& stage, const AnyArray& result) {
  if (result.size() != 0) return stage.run(*this, stage, result);
  for (const Expression& input : stage.inputs) program_of({&input});  // for its checks
}

void Evaluation::require(const std::shared_ptr<const IndexCheck>& check) {
  if (std::ranges::count(passed_, check) != 0) return;
  const Expression& indices = check->indices;
  const bool is_unsigned = indices.dtype() == DType::u64;
  const Expression wide = astype(indices, is_unsigned ? DType::u64 : DType::i64);
  const Expression is_past = wide >= check->extent;
  const Expression is_outside =
      is_unsigned ? is_past : is_past | (wide < -static_cast<std::int64_t>(check->extent));
  if (value_of<std::uint8_t>(any(is_outside)) != 0) {
    const Expression first = flattened(wide)[value_of<std::int64_t>(argmax(is_outside))];
    refuse_index(is_unsigned ? std::to_string(value_of<std::uint64_t>(first))
                             : std::to_string(value_of<std::int64_t>(first)),
                 check->axis, check->extent);
  }
  passed_.push_back(check);
}

void with_evaluation(const Device& device, const CallOptions& options,
                     const std::function<void(Evaluation&)>& work) {
  routine().run(device, {}, options, [&](Call& call, const Piece&) {
    Evaluation evaluation(call);
    work(evaluation);
  });
}

void require_writable(const Expression& target) {
  const Node& node = *target.node();
  if (node.kind != Kind::view || !node.source.array)
    throw InputError(
        "only an array, or a view of one at fixed strides, can be written: for indices, use scatter");
  // No two elements meet if each stride passes all that the shorter strides reach.
  const Strides& strides = node.layout.strides;
  const std::size_t rank = target.size() == 0 ? 0 : node.shape.size();
  const auto last_index = [&](std::size_t axis) {
    return static_cast<std::int64_t>(node.shape[rank - 1 - axis] - 1);
  };
  for (std::size_t axis = 0; axis < rank; ++axis) {
    std::int64_t reach = 0;
    for (std::size_t other = 0; other < rank; ++other) {
      if (other != axis && std::abs(strides[other]) <= std::abs(strides[axis]))
        reach += std::abs(strides[other]) * last_index(other);
    }
    if (last_index(axis) != 0 && std::abs(strides[axis]) <= reach)
      throw InputError("a view whose elements may coincide, as after broadcasting, cannot be written");
  }
}

Expression converted_for(const Expression& source, DType type, const Shape& shape) {
  require_broadcast(source.shape(), shape);
  if (const DType given = type_beside(source, type); result_type(given, type) != type) {
    throw TypeError(fmt::format("an array of {} cannot hold every {}: convert the values with astype",
                                name_of(type), name_of(given)));
  }
  return astype(source, type);
}

}  // namespace arrays

AnyArray evaluate(const Device& device, const Expression& source, const CallOptions& options) {
  AnyArray result = AnyArray::uninitialized(source.dtype(), source.shape());
  assign(device, result, source, options);
  return result;
}

void assign(const Device& device, const Expression& target, const Expression& source,
            const CallOptions& options) {
  arrays::require_writable(target);
  const Expression converted = arrays::converted_for(source, target.dtype(), target.shape());
  arrays::with_evaluation(device, options,
                          [&](arrays::Evaluation& evaluation) { evaluation.assign(target, converted); });
}

}  // namespace polykern
