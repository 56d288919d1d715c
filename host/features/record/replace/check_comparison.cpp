#include "features/record/replace/check_comparison.hpp"

#include <cmath>

#include "support/text.hpp"
#include "verify/runs/gathering.hpp"

namespace cldyno {
namespace {

using Likeness = CheckComparison::Kind;

// Returns the region as a buffer, with the type that the capture has for its first argument.
Buffer buffer_of_region(const Replacement& replacement, const CheckFile& check,
                        std::size_t region) {
  const auto arguments = check.entries.all("argument");
  const auto first = std::ranges::find_if(arguments, [&](const recorder::Entries& argument) {
    return argument.has("region") && argument.number("region") == region &&
           argument.number("offset") == 0;
  });
  const std::string& name =
      replacement.manifest.arguments.at(static_cast<std::size_t>(first - arguments.begin())).name;
  const Argument* passed = find_named(replacement.launch().arguments, name);
  const Buffer* like =
      find_named(replacement.execution.plan().buffers,
                 passed != nullptr && passed->buffer() != nullptr ? *passed->buffer() : name);
  // The argument may have been null in the capture.
  const Parameter* parameter = find_named(replacement.entry().parameters, name);
  const auto declared = parameter != nullptr ? parse_element_type(parameter->type) : std::nullopt;
  Buffer buffer =
      like != nullptr ? *like : Buffer{name, declared.value_or(ElementType{Scalar::u8}), {}, {}};
  buffer.fill = {};
  const recorder::Entries image = check.entries.all("region").at(region);
  const auto pixels = image.as_struct<std::array<std::int64_t, 3>>("pixels");
  if (const auto format = ImageFormat::with_codes(image.number("order"), image.number("type"))) {
    buffer.type = format->element();
    buffer.format = format;
    buffer.fields = format->packed_channels();
    buffer.layout = make_layout({pixels[2] * pixels[1], pixels[0]});
  } else {
    const std::int64_t count = std::ssize(check.before[region]) / buffer.item_bytes();
    buffer.layout =
        make_layout(buffer.record.empty() ? Shape{count} : Shape{count, buffer.layout.nx});
  }
  return buffer;
}

// Junk that neither kernel has touched must not set the scale of the tolerance.
template <class Word>
void clear_untouched(const std::array<Pages, 3>& copies) {
  Word* before = copies[0].as<Word>();
  Word* original = copies[1].as<Word>();
  Word* twin = copies[2].as<Word>();
  for (std::size_t i = 0; i < copies[0].bytes().size() / sizeof(Word); ++i) {
    if (before[i] == original[i] && before[i] == twin[i]) before[i] = original[i] = twin[i] = 0;
  }
}

Likeness likeness_of(const Judgement& judgement, const ErrorSummary& errors, const Plan& plan,
                     const Buffer& form, const Expected& expected) {
  constexpr double slight_fraction = 0.01;
  if (judgement.grade == Grade::proven) return Likeness::agrees;
  // An output may already hold the replacement's result, and then its change is only rounding.
  if (judgement.grade < Grade::proven || judgement.is_about_change) return Likeness::idle;
  const bool is_number = std::isfinite(errors.relative_l2_error) && errors.max_error > 0;
  if (!is_number || (judgement.grade == Grade::wrong && !derives_bound(plan, form, expected)))
    return Likeness::differs;
  return errors.max_error <= slight_fraction * expected.scale ? Likeness::slight : Likeness::large;
}

// The rules are those of every verification, but for the estimate of rounding, which takes reruns.
// In its place stand the error of a long sum, and the error that the capture's verification
// accepted.
CheckComparison compare_values(Replacement& replacement, const CheckFile& check,
                               const Buffer& buffer, const std::array<std::string_view, 3>& bytes) {
  const Plan& plan = replacement.execution.plan();
  std::array<Pages, 3> copies;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    copies.at(i) = Pages(static_cast<std::size_t>(buffer.bytes()));
    bytes.at(i).copy(copies.at(i).as<char>(), copies.at(i).bytes().size());
  }
  if (buffer.record.empty() && criterion_of(plan, buffer.name).match == Match::each) {
    if (buffer.type.scalar == Scalar::f16) clear_untouched<std::uint16_t>(copies);
    if (buffer.type.scalar == Scalar::f32) clear_untouched<std::uint32_t>(copies);
    if (buffer.type.scalar == Scalar::f64) clear_untouched<std::uint64_t>(copies);
  }
  const VerificationRun run{VerificationRun::Kind::expect, 1, {buffer}};
  const auto buffers = with_field_buffers(run.buffers);
  const BufferReader before = pages_reader(copies[0]);
  const BufferReader twin = pages_reader(copies[2]);
  const BufferReader initial = field_reader(plan, buffers, before);
  const BufferReader outputs = field_reader(plan, buffers, twin);
  Arrays originals;
  add_by_field(plan, buffer, download(pages_reader(copies[1]), buffer, buffer.type.lanes),
               originals);
  const auto largest_input = std::ranges::max(check.before, {}, &std::string_view::size).size();
  const std::string occasion = "on the application's data";

  CheckComparison worst;
  for (const auto& [name, values] : originals) {
    const Match match = criterion_of(plan, name).match;
    const Buffer form = compared_buffer(match, buffer_named(buffers, name));
    Rounding rounding{
        make_expected(plan, run, form, compared_array(match, buffer_named(buffers, name), values)),
        {},
        {}};
    Expected& expected = rounding.expected;
    // A few sums can all be near 0 by chance, while their rounding errors stay as they were.
    if (count_of(expected.values.shape) < 64) {
      double& largest = replacement.history.typical_values[name];
      largest = std::max(largest, expected.typical);
      expected.typical = std::min(largest, 1000 * expected.typical);
    }
    const double terms = static_cast<double>(largest_input) / static_cast<double>(form.bytes());
    rounding.bound = relative_bound(
        form, expected,
        std::max(rounding_of_sum(form.type.scalar, terms),
                 4 * replacement.history.verification.value_or(ReplacementHistory::Verification())
                         .relative_error),
        1);
    ErrorSummary errors;
    const Judgement judgement =
        judge_output({plan, run, buffers, occasion, outputs, initial, initial,
                      [&](auto&) { return &rounding; }, [](auto&) { return nullptr; }},
                     name, expected, errors);
    const Likeness kind = likeness_of(judgement, errors, plan, form, expected);
    if (kind > worst.kind)
      worst = {kind, judgement.message, errors.max_error, errors.relative_l2_error};
  }
  return worst;
}

CheckComparison compare_region(Replacement& replacement, const CheckFile& check,
                               std::size_t region) {
  const auto& [original, twin, guard] = check.results[region];
  if (original == twin)
    return {check.after[region] == check.before[region] ? Likeness::idle : Likeness::agrees};
  const Buffer buffer = buffer_of_region(replacement, check, region);
  // Bytes that make no whole element count as a part of the guard zone.
  const std::size_t end = guard + static_cast<std::size_t>(buffer.bytes());
  const bool is_before = original.substr(0, guard) != twin.substr(0, guard);
  if (is_before || original.substr(end) != twin.substr(end))
    return {Likeness::differs,
            fmt::format("it wrote {} of {}", is_before ? "before the start" : "past the end",
                        buffer.name)};
  if (buffer.scratch) return {};
  return compare_values(replacement, check, buffer,
                        {check.before[region], check.after[region], twin.substr(guard)});
}

}  // namespace

CheckFile::CheckFile(const std::filesystem::path& path, std::size_t description_start) {
  const std::string_view all = files.emplace_back(map_file(path)).bytes;
  entries = recorder::Entries(all.substr(description_start));
  for (const recorder::Entries& contents : entries.all("contents")) {
    const std::size_t guard = contents.number("guard");
    const std::size_t bytes = contents.number("bytes");
    const auto guarded = [&](const char* key) {
      return all.substr(contents.number(key), contents.number(key) != 0 ? bytes + 2 * guard : 0);
    };
    const Results& own =
        results.emplace_back(Results{guarded("original"), guarded("replacement"), guard});
    before.push_back(guarded("before").substr(guard, bytes));
    after.push_back(own.original.empty() ? before.back() : own.original.substr(guard, bytes));
  }
}

CheckComparison compare_check(Replacement& replacement, const CheckFile& check) {
  CheckComparison worst;
  for (std::size_t region = 0; region < check.results.size(); ++region) {
    if (check.results[region].original.empty()) continue;
    CheckComparison own = compare_region(replacement, check, region);
    own.max_error = worst.max_error = std::max(own.max_error, worst.max_error);
    if (own.kind > worst.kind) worst = own;
  }
  return worst;
}

}  // namespace cldyno
