#pragma once

#include "host/arrays/engine.hpp"

namespace polykern::arrays {

/// What a kernel's source depends on, apart from its program and the variant's parameters.
struct Form {
  std::string_view file;  ///< In kernels_cl/arrays.
  DType output;
  bool writes_view = false;          ///< Along the program's last walk.
  const Folding* folding = nullptr;  ///< For a reduction or a scan.
  bool scans = false;
};

/// What is known of a walk along axis 0, as in kernels_cl/arrays/expression.h.
enum class Stride : std::uint8_t { broadcast, contiguous, strided, transposed };

/// The choices that go into a program's source. None depends on a size.
struct Shaping {
  std::size_t group;  ///< Work-items that cooperate; 0 if each walks a span alone.
  bool uses_warps;
  bool has_numbers_in_memory;
  bool is_long;        ///< It is bound by its arithmetic, and each copy of it takes time to compile.
  std::size_t lanes;   ///< Elements that a work-item evaluates together.
  std::size_t unroll;  ///< Of a loop that evaluates packs.
  std::size_t tile_columns;
  std::size_t item_rows;   ///< Of a tile, for each work-item.
  std::size_t item_terms;  ///< Of a scan's tile, for each work-item.
  std::size_t item_packs;  ///< The same, for a tile that looks back.
  std::size_t band;        ///< Columns that one span's work-item folds together.
  std::vector<Stride> strides;
};

/// The OpenCL C that goes before the form's file.
std::string source_of(const Program& program, const Form& form, const Shaping& shaping);

/// The size of Total in kernels_cl/arrays/fold.h.
std::size_t total_bytes(const Program& program, const Folding& folding);

/// As in kernels_cl/arrays/fold.h.
struct Box {
  /// Splits the terms into at most `most_splits` runs, each a multiple of `grain` long.
  Box(const Folding& folding, std::size_t most_splits, std::size_t grain = 1)
      : outer(folding.outer), terms(folding.terms), inner(folding.inner) {
    span = round_up(ceil_div(terms, std::max<std::size_t>(most_splits, 1)), grain);
    splits = ceil_div(terms, span);
  }

  std::uint64_t outer, terms, inner, splits, span;
};

/// Builds and launches the kernels of one program.
class Launcher {
 public:
  /// Throws UnsupportedError if the device lacks a type, or the variant's work-groups.
  Launcher(Call& call, const Program& program, const Form& form, std::size_t group = 0);

  const Shaping& shaping() const { return shaping_; }
  /// Whether packs of lanes from a multiple of their size on are aligned in every array, and stay in a row.
  bool is_aligned() const { return is_aligned_; }
  /// For a kernel whose packs start at multiples of `pitch` too.
  void require_packs_at(std::size_t pitch) { is_aligned_ = is_aligned_ && pitch % shaping_.lanes == 0; }

  Kernel kernel(const std::string& name) const;
  /// The program's arrays and numbers follow the kernel's own arguments.
  template <class... Own>
  void launch(const Kernel& kernel, const Range& range, Own&&... own) const {
    std::vector<Argument> arguments;
    arguments.reserve(sizeof...(own) + program_.arrays.size() + 1);
    (arguments.emplace_back(std::forward<Own>(own)), ...);
    launch_with_operands(kernel, range, arguments);
  }

  /// For a reduction or a scan: room for the totals of each split, if there are several.
  AnyArray totals_for(const Box& box) const;
  /// A reduction's divisor, in its own precision.
  Argument divisor() const;

 private:
  void launch_with_operands(const Kernel& kernel, const Range& range, std::vector<Argument>& arguments) const;

  Call& call_;
  const Program& program_;
  Form form_;
  Shaping shaping_;
  bool is_aligned_;
};

/// Both engines' `compact`: a kernel counts what each span keeps, and another writes it.
AnyArray compact_spans(Call& call, const Launcher& launcher, std::size_t spans, std::uint64_t span,
                       std::size_t group, const std::function<AnyArray(std::size_t)>& allocate);

}  // namespace polykern::arrays
