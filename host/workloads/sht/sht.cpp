#include <mutex>
#include <utility>

#include "host/workloads/sht/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {

using workloads::sht::Direction;
using workloads::sht::Form;
using workloads::sht::Stages;
using workloads::sht::Task;

class ShtPlan::State {
 public:
  State(Team team, const ShtOptions& given)
      : options(workloads::sht::completed(given)), tables(options), team_(std::move(team)) {
    constexpr std::size_t kMostInSlice = 128 * core::kMiB;
    std::size_t budget = options.table_bytes;
    for (const Device& device : team_.members()) {
      kept_.try_emplace(device.info().id);
      if (!device.info().capabilities().has_buffers) continue;
      budget = std::min({budget, device.memory_limit() / 4, device.largest_buffer()});
    }
    const std::size_t element = size_of(options.precision);
    table_size_ = all_values() * element <= budget
                      ? all_values()
                      : std::max(std::min(budget, kMostInSlice) / element, tables.values_in(0, 1));
  }

  void transform(const AnyArray& to, Form to_form, const AnyArray& from, Form from_form,
                 const CallOptions& call) {
    require_form(from, from_form, options);
    require_form(to, to_form, options);
    if (overlap(to, from)) throw InputError("the transform's output cannot share memory with its input");
    const Route route{from_form < to_form ? Direction::synthesis : Direction::analysis,
                      std::min(from_form, to_form) == Form::coefficients,
                      std::max(from_form, to_form) == Form::grid};
    const Job job = job_for(route, to, from);
    workloads::sht::routine().run(team_, job, call, [&](Call& part, const Piece& piece) {
      Task whole{tables, tables.sphere, route.direction, piece[0], piece[1]};
      whole.sphere.levels = static_cast<unsigned>(piece.size());
      run_piece(part, route, whole,
                route.has_legendre ? workloads::sht::legendre_operations(options) / job.operations : 0);
    });
  }

  AnyArray transformed(Form to_form, const AnyArray& from, Form from_form, const CallOptions& call) {
    Shape shape = shape_of(to_form, options);
    if (options.levels == 1 && from.shape().size() < shape_of(from_form, options).size())
      shape.erase(shape.begin());
    AnyArray to(type_of(to_form, options.precision), shape);
    transform(to, to_form, from, from_form, call);
    return to;
  }

  const ShtOptions options;
  const workloads::sht::Tables tables;

 private:
  struct Route {
    Direction direction;
    bool has_legendre;
    bool has_fourier;
  };

  struct Kept {
    std::mutex mutex;
    AnyArray table;
  };

  std::size_t all_values() const { return tables.values_in(0, options.truncation + 1); }
  // More levels repay a CPU for reading the table; sooner in f32, as the recurrence is always in f64.
  std::size_t most_levels_without_table() const { return options.precision == DType::f32 ? 4 : 8; }
  std::size_t waves_per_level() const { return (options.truncation + 1) * options.nlat; }

  Job job_for(const Route& route, const AnyArray& to, const AnyArray& from) const {
    const std::size_t element = size_of(options.precision);
    return {.type = options.precision,
            .operations = (route.has_legendre ? workloads::sht::legendre_operations(options) : 0) +
                          (route.has_fourier ? workloads::sht::fourier_operations(options) : 0),
            .units = options.levels,
            .operands = {{to, Access::out, to.size() / options.levels},
                         {from, Access::in, from.size() / options.levels}},
            .scratch_bytes = tables.size_bytes() + (route.has_legendre ? table_size_ * element : 0),
            .scratch_bytes_per_unit =
                route.has_legendre && route.has_fourier ? 2 * element * waves_per_level() : 0,
            .streams = false};
  }

  void run_piece(Call& call, const Route& route, const Task& whole, double legendre_share) {
    const Stages stages = call.info().runs_kernels()  ? device_stages(call, whole)
                          : call.variant() == "plain" ? workloads::sht::plain_stages(call, options.precision)
                                                      : workloads::sht::simd_stages(call, options.precision);
    const bool legendre_first = route.direction == Direction::synthesis;
    Task legendre = whole;
    Task fourier = whole;
    AnyArray waves;
    if (route.has_legendre && route.has_fourier) {
      waves = room_for_waves(call.info(), whole.sphere.levels * waves_per_level());
      (legendre_first ? legendre : fourier).to = waves;
      (legendre_first ? fourier : legendre).from = waves;
    }
    if (route.has_legendre && legendre_first) run_legendre(call, stages, legendre, legendre_share);
    if (route.has_fourier) {
      const auto step = [&](std::size_t begin, std::size_t end) {
        stages.fourier(part_of(fourier, begin, end));
      };
      call.in_steps(whole.sphere.levels, 1, step, 1 - legendre_share);
    }
    if (route.has_legendre && !legendre_first) run_legendre(call, stages, legendre, legendre_share);
    if (waves.size() == 0 || call.info().capabilities().has_buffers) return;
    const std::scoped_lock lock(spare_mutex_);
    spare_waves_ = waves;
  }

  // Devices pool their buffers. On the host, fresh pages would cost as much as the transform.
  AnyArray room_for_waves(const DeviceInfo& device, std::size_t size) {
    const std::scoped_lock lock(spare_mutex_);
    if (!device.capabilities().has_buffers && spare_waves_.size() >= size)
      return std::exchange(spare_waves_, {});
    return scratch(type_of(Form::waves, options.precision), {size});
  }

  static Task part_of(Task task, std::size_t begin, std::size_t end) {
    task.begin = static_cast<unsigned>(begin);
    task.end = static_cast<unsigned>(end);
    return task;
  }

  void run_legendre(Call& call, const Stages& stages, const Task& whole, double share) {
    const bool is_kept = table_size_ == all_values();
    if (stages.recurrence && (!is_kept || whole.sphere.levels <= most_levels_without_table())) {
      const auto step = [&](std::size_t begin, std::size_t end) {
        stages.recurrence(part_of(whole, begin, end));
      };
      return call.in_steps(options.truncation + 1, 16, step, share);
    }
    const AnyArray table =
        is_kept ? kept_table(call, stages, whole) : scratch(options.precision, {table_size_});
    const auto step = [&](std::size_t begin, std::size_t end) {
      if (is_kept) return stages.legendre(part_of(whole, begin, end), table);
      while (begin < end) {
        std::size_t slice_end = begin + 1;
        while (slice_end < end && tables.values_in(begin, slice_end + 1) <= table_size_) ++slice_end;
        Task slice = part_of(whole, std::exchange(begin, slice_end), slice_end);
        slice.sphere.table_order = slice.begin;
        stages.tabulate(slice, table);
        stages.legendre(slice, table);
      }
    };
    call.in_steps(options.truncation + 1, 16, step, share);
  }

  // Each device computes its own, at first use: that is quicker than sending it.
  AnyArray kept_table(Call& call, const Stages& stages, const Task& whole) {
    Kept& kept = kept_.at(call.info().id);
    const std::scoped_lock lock(kept.mutex);
    if (kept.table.size() != 0) return kept.table;
    const AnyArray table = scratch(options.precision, {table_size_});
    stages.tabulate(part_of(whole, 0, options.truncation + 1), table);
    return kept.table = table;
  }

  Team team_;
  std::size_t table_size_ = 0;        // in values: all of them, or a slice
  std::map<std::string, Kept> kept_;  // by device
  std::mutex spare_mutex_;
  AnyArray spare_waves_;
};

ShtPlan::ShtPlan(Team team, const ShtOptions& options)
    : state_(std::make_shared<State>(std::move(team), options)) {}

const ShtOptions& ShtPlan::options() const { return state_->options; }
Shape ShtPlan::coefficient_shape() const { return shape_of(Form::coefficients, options()); }
Shape ShtPlan::wave_shape() const { return shape_of(Form::waves, options()); }
Shape ShtPlan::grid_shape() const { return shape_of(Form::grid, options()); }
const std::vector<double>& ShtPlan::latitudes() const { return state_->tables.latitudes; }
const std::vector<double>& ShtPlan::weights() const { return state_->tables.gauss_weights; }

AnyArray ShtPlan::synthesis(const AnyArray& coefficients, const CallOptions& call) const {
  return state_->transformed(Form::grid, coefficients, Form::coefficients, call);
}

AnyArray ShtPlan::analysis(const AnyArray& grid, const CallOptions& call) const {
  return state_->transformed(Form::coefficients, grid, Form::grid, call);
}

void ShtPlan::synthesis_into(const AnyArray& grid, const AnyArray& coefficients,
                             const CallOptions& call) const {
  state_->transform(grid, Form::grid, coefficients, Form::coefficients, call);
}

void ShtPlan::analysis_into(const AnyArray& coefficients, const AnyArray& grid,
                            const CallOptions& call) const {
  state_->transform(coefficients, Form::coefficients, grid, Form::grid, call);
}

void ShtPlan::legendre_synthesis_into(const AnyArray& waves, const AnyArray& coefficients,
                                      const CallOptions& call) const {
  state_->transform(waves, Form::waves, coefficients, Form::coefficients, call);
}

void ShtPlan::fourier_synthesis_into(const AnyArray& grid, const AnyArray& waves,
                                     const CallOptions& call) const {
  state_->transform(grid, Form::grid, waves, Form::waves, call);
}

void ShtPlan::fourier_analysis_into(const AnyArray& waves, const AnyArray& grid,
                                    const CallOptions& call) const {
  state_->transform(waves, Form::waves, grid, Form::grid, call);
}

void ShtPlan::legendre_analysis_into(const AnyArray& coefficients, const AnyArray& waves,
                                     const CallOptions& call) const {
  state_->transform(coefficients, Form::coefficients, waves, Form::waves, call);
}

}  // namespace polykern
