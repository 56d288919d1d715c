#include "verify/compare/forms.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>

#include "data/fill_source.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A total of halves could overflow, and one of integers needs all their bits.
Scalar type_of_sum(Scalar scalar) {
  if (!is_real(scalar)) return scalar == Scalar::u64 ? scalar : Scalar::i64;
  return scalar == Scalar::f16 ? Scalar::f32 : scalar;
}

Array sum_of(const Array& values) {
  Array total(type_of_sum(values.scalar), {1});
  visit_scalar(values.scalar, [&]<class T>(T) {
    const std::span all(values.memory.as<T>(), static_cast<std::size_t>(count_of(values.shape)));
    if constexpr (std::is_integral_v<T>) {
      for (const T value : all)
        *total.memory.as<std::uint64_t>() += static_cast<std::uint64_t>(std::int64_t{0} + value);
    } else {
      long double sum = 0;
      for (const T value : all) sum += static_cast<double>(value);
      if (total.scalar == Scalar::f32 && std::abs(sum) > FLT_MAX) sum *= HUGE_VALL;
      store(total.scalar, std::array{static_cast<double>(sum)}, total.at(0), 1);
    }
  });
  return total;
}

std::int64_t scalars_per_element(const Buffer& buffer) {
  return buffer.type.lanes * (buffer.record.empty() ? 1 : buffer.layout.nx);
}

Array sorted(const Array& values, std::int64_t width) {
  const auto count = static_cast<std::size_t>(count_of(values.shape));
  std::vector<double> keys(count);
  load(values.scalar, values.at(0), 1, keys);
  std::ranges::replace_if(
      keys, [](double key) { return std::isnan(key); }, HUGE_VAL);
  const auto bytes = static_cast<std::size_t>(width * size_of(values.scalar));
  std::vector<std::int64_t> order(count / static_cast<std::size_t>(width));
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<std::int64_t>(i) * width;
  std::ranges::sort(order, [&](std::int64_t a, std::int64_t b) {
    const auto [left, right] =
        std::mismatch(keys.begin() + a, keys.begin() + a + width, keys.begin() + b);
    // The bytes settle what a double cannot tell apart, such as large 64-bit integers.
    return left != keys.begin() + a + width ? *left < *right
                                            : std::memcmp(values.at(a), values.at(b), bytes) < 0;
  });
  Array result(values.scalar, values.shape);
  for (std::size_t i = 0; i < order.size(); ++i)
    std::memcpy(result.at(static_cast<std::int64_t>(i) * width), values.at(order[i]), bytes);
  return result;
}

// The integer fields decide first, since rounding cannot change their order.
Array sorted_structs(const Buffer& buffer, const Array& structs) {
  auto fields = buffer.fields;
  std::stable_partition(fields.begin(), fields.end(),
                        [](const Field& field) { return !is_real(field.type.scalar); });
  const auto count = static_cast<std::size_t>(buffer.item_count());
  std::vector<std::vector<double>> keys(count);
  for (const Field& field : fields) {
    const Array values = field_values(buffer, field, structs);
    std::vector<double> row(static_cast<std::size_t>(count_of(values.shape)) / count);
    for (std::size_t i = 0; i < count; ++i) {
      load(values.scalar, values.at(static_cast<std::int64_t>(i * row.size())), 1, row);
      for (const double key : row) keys[i].push_back(std::isnan(key) ? HUGE_VAL : key);
    }
  }
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  Array result(structs.scalar, structs.shape);
  const auto bytes = static_cast<std::size_t>(buffer.item_bytes());
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(result.at(0) + i * bytes, structs.at(0) + order[i] * bytes, bytes);
  return result;
}

Array in_compared_order(const Plan& plan, const Buffer& buffer, const Array& structs) {
  return criterion_of(plan, buffer.name).match == Match::unordered ? sorted_structs(buffer, structs)
                                                                   : structs;
}

}  // namespace

Buffer compared_buffer(Match match, const Buffer& buffer) {
  if (match == Match::each) return buffer;
  Buffer form = buffer;
  form.type = {match == Match::sum ? type_of_sum(buffer.type.scalar) : buffer.type.scalar};
  form.layout = make_layout({match == Match::sum ? 1 : count_of(buffer.file_shape())});
  return form;
}

Array compared_array(Match match, const Buffer& buffer, const Array& values) {
  if (match == Match::each) return values;
  return match == Match::sum ? sum_of(values) : sorted(values, scalars_per_element(buffer));
}

BufferReader compared_reader(Match match, const Buffer& buffer, const BufferReader& read) {
  if (match == Match::each) return read;
  return pages_reader(
      compared_array(match, buffer, download(read, buffer, buffer.type.lanes)).memory);
}

std::vector<Buffer> with_field_buffers(std::vector<Buffer> buffers) {
  for (const Buffer& owner : std::vector(buffers)) {
    for (const Field& field : owner.fields) buffers.push_back(field_buffer(owner, field));
  }
  return buffers;
}

void add_by_field(const Plan& plan, const Buffer& buffer, const Array& values, Arrays& arrays) {
  if (buffer.fields.empty()) {
    arrays[buffer.name] = values;
    return;
  }
  const Array structs = in_compared_order(plan, buffer, values);
  for (const Field& field : buffer.fields)
    arrays[buffer.name + "." + field.name] = field_values(buffer, field, structs);
}

BufferReader field_reader(const Plan& plan, const std::vector<Buffer>& buffers,
                          const BufferReader& read) {
  // Fields are read one after another, so the last buffer of structs is kept.
  const auto last = std::make_shared<std::pair<std::string, Array>>();
  return [&plan, &buffers, &read, last](const Buffer& buffer, const Executor::Visitor& consume) {
    if (owner_of(buffer.name) == buffer.name) return read(buffer, consume);
    const Buffer& owner = buffer_named(buffers, owner_of(buffer.name));
    if (last->first != owner.name)
      *last = {owner.name, in_compared_order(plan, owner, download(read, owner, owner.type.lanes))};
    const Field& field = *find_named(owner.fields, buffer.name.substr(owner.name.size() + 1));
    consume(0, field_values(owner, field, last->second).memory.bytes());
  };
}

}  // namespace cldyno
