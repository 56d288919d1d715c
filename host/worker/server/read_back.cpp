// What happens to the outputs after the last step: they are summarised and saved.
#include "worker/server/harness.hpp"

#include <cmath>
#include <limits>

#include "data/array_file.hpp"
#include "data/caller_arrays.hpp"
#include "data/picture.hpp"
#include "support/overwrite.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "worker/device/scan.hpp"

namespace cldyno {
namespace {

struct ValueTally {
  static constexpr auto none = std::numeric_limits<std::int64_t>::max();

  double squares = 0, min = HUGE_VAL, max = -HUGE_VAL;
  std::int64_t first_not_finite = none;

  void add(const ScalarRun& stretch) {
    if (stretch.index < 0) return;
    ValueTally part;
    for (const double value : stretch.values) {
      part.squares += value * value;
      part.min = std::min(part.min, value);
      part.max = std::max(part.max, value);
    }
    if (!std::isfinite(part.squares)) {
      const auto bad =
          std::ranges::find_if(stretch.values, [](double v) { return !std::isfinite(v); });
      if (bad != stretch.values.end())
        part.first_not_finite = stretch.offset + (bad - stretch.values.begin());
    }
    merge(part);
  }

  void merge(const ValueTally& other) {
    squares += other.squares;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    first_not_finite = std::min(first_not_finite, other.first_not_finite);
  }
};

OutputSummary summarise(const BufferReader& read, Monitor& monitor, bool finite,
                        const Buffer& buffer, Outcome& outcome) {
  ValueTally tally;
  const Executor::Visitor scan = scanner(buffer, tally, tally);
  monitor.phase(WorkerPhase::download, [&] {
    read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
      monitor.phase(WorkerPhase::summary, [&] { scan(offset, piece); });
    });
  });
  OutputSummary summary{buffer.name, std::sqrt(tally.squares), tally.min, tally.max};
  if (tally.first_not_finite == ValueTally::none || !buffer.fields.empty()) return summary;
  const std::string finding =
      fmt::format("{}[{}] is NaN or infinite after the timed steps", buffer.name,
                  join(buffer.position_of(tally.first_not_finite), ", "));
  if (finite) {
    fail(Exit::wrong, "{}; --verify all tells whether the kernel or the problem is at fault",
         finding);
  }
  outcome.notices.push_back(finding);
  return summary;
}

// Draws the first output that has at least two axes, or one element per work-item of a launch that
// has.
std::optional<Thumbnail> thumbnail(const BufferReader& read, const Plan& plan) {
  for (const std::string& name : plan.outputs) {
    const Buffer& buffer = buffer_named(plan.buffers, name);
    const Shape shape = picture_shape(plan, buffer);
    const bool is_photo = is_photograph(buffer, {{}, {}, 'y', -1, shape}) &&
                          buffer.fields.empty() &&
                          (buffer.format || buffer.type.scalar == Scalar::u8);
    if (shape.size() < 2 || (buffer.type.lanes > 1 && !is_photo) || !buffer.record.empty() ||
        2 * static_cast<double>(buffer.bytes()) > available_memory_bytes())
      continue;
    Array array = download(read, buffer, buffer.type.lanes);
    array.shape = shape;
    const Picture picture =
        shrunk(is_photo ? photograph(buffer, array, 8) : draw(array, {}, true), 192);
    return Thumbnail{base64(encode_png(picture)),
                     picture.notice.empty() ? name : name + ": " + picture.notice};
  }
  return std::nullopt;
}

void send_output(const BufferReader& read, const Buffer& buffer) {
  CallerRequest request("outputs");
  if (buffer.is_dense() && buffer.record.empty()) {
    read(buffer, add_dense_output(request, buffer));
  } else {
    add_output(request, buffer, download(read, buffer, buffer.type.lanes));
  }
  std::ignore = request.send();
}

void write_save(const BufferReader& read, const Plan& plan, const Save& save, Outcome& outcome) {
  const Buffer& buffer = buffer_named(plan.buffers, save.buffer);
  if (is_callers(save.path)) return send_output(read, buffer);
  Array array = download(read, buffer, is_raw(save.path) ? buffer.type.slots() : buffer.type.lanes);
  if (!save.picture_shape.empty()) array.shape = save.picture_shape;
  try {
    const std::string notice = save_array(save, buffer, array);
    if (!notice.empty()) outcome.notices.push_back(notice);
  } catch (const Error& error) {
    if (error.code() != Exit::environment) throw;
    outcome.unsaved.emplace_back(error.what());  // a full disk must not cost the measurement
  }
}

}  // namespace

void read_back(const BufferReader& read, Monitor& monitor, const SampleJob& job,
               SampleResult& result, Outcome& outcome) {
  const Plan& plan = job.plan;
  const BufferReader by_field = field_reader(plan, plan.buffers, read);
  for (const std::string& name : plan.outputs) {
    for (const Buffer& buffer : with_field_buffers({buffer_named(plan.buffers, name)}))
      result.outputs.push_back(summarise(by_field, monitor, job.finite, buffer, outcome));
  }
  if (plan.wants_thumbnail)
    result.picture = monitor.phase(WorkerPhase::picture, [&] { return thumbnail(read, plan); });
  for (const Save& save : plan.saves)
    monitor.phase(WorkerPhase::save, [&] { write_save(read, plan, save, outcome); });
}

void save_wrong(const BufferReader& read, Monitor& monitor, const Plan& plan, Outcome& outcome) {
  for (const Save& save : plan.saves) {
    const auto is_source = [&](const Buffer& buffer) {
      return same_file(buffer.fill.path, save.path);
    };
    if (std::ranges::any_of(plan.buffers, is_source)) {
      outcome.notices.push_back(fmt::format(
          "{} is an input, so the wrong output does not replace it; save to another file to see it",
          save.path));
      continue;
    }
    monitor.phase(WorkerPhase::save, [&] { write_save(read, plan, save, outcome); });
    if (is_callers(save.path)) continue;
    outcome.notices.push_back(fmt::format("{} holds {} as it was when the kernel was found wrong",
                                          save.path, save.buffer));
  }
}

}  // namespace cldyno
