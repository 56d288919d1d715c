#include "worker/server/matching.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>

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

}  // namespace cldyno
