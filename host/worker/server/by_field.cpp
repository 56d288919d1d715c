#include "worker/server/by_field.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "data/field_values.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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
