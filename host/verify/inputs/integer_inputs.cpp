// The default fill keeps integers small and positive, since they may be indices. That hides faults
// of sign and width, so those that are no indices get a step with other values.
#include "verify/inputs/planned_runs.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

// Signed values stay far below their type's limit, since overflow is undefined for them. Those of
// an int still fit mad24.
Expression wide_fill(Scalar type) {
  const std::map<Scalar, std::string> ranges{{Scalar::i16, "-32768, 32768"},
                                             {Scalar::u16, "0, 65536"},
                                             {Scalar::i32, "-1048576, 1048576"},
                                             {Scalar::u32, "0, 4294967296"},
                                             {Scalar::i64, "-1099511627776, 1099511627776"},
                                             {Scalar::u64, "0, 4503599627370496"}};
  return Value("random(" + ranges.at(type) + ")", {}).expression();
}

// A range that the user gave is the kernel's domain, and bytes have their whole range already.
std::vector<std::string> with_default_fill(const Configuration& configuration, const Plan& plan) {
  const Bindings fills = all_bindings(configuration);
  std::vector<std::string> names;
  for (const Buffer& buffer : plan.buffers) {
    const Scalar type = buffer.type.scalar;
    if (buffer.on_device && !is_real(type) && size_of(type) > 1 && buffer.record.empty() &&
        !buffer.format && fills.at(buffer.name).without_count().generator() == Generator::random)
      names.push_back(buffer.name);
  }
  return names;
}

struct BufferUse {
  std::set<std::string> read, indices;
};

// Follows values through all launches of the kernel and of the reference. It returns nothing if any
// of them cannot be traced.
std::optional<BufferUse> buffer_use(const Plan& plan, const FlowOfLaunch& flow_of) {
  BufferUse use;
  std::vector<std::pair<std::string, std::string>> copies;
  if (!plan.swap.empty()) copies = {{plan.swap[0], plan.swap[1]}, {plan.swap[1], plan.swap[0]}};
  auto launches = plan.launches;
  append(launches, plan.reference_launches);
  for (const Launch& launch : launches) {
    const DataFlow* flow = flow_of(launch);
    if (flow == nullptr) return std::nullopt;
    const auto name = [&](std::size_t index) {
      const std::string* buffer =
          index < launch.arguments.size() ? launch.arguments[index].buffer() : nullptr;
      return buffer != nullptr ? *buffer : "";
    };
    for (const std::size_t index : flow->read) use.read.insert(name(index));
    for (const std::size_t index : flow->indices) use.indices.insert(name(index));
    for (const auto& [from, to] : flow->copies) copies.emplace_back(name(from), name(to));
  }
  for (std::size_t known = 0; std::exchange(known, use.indices.size()) != use.indices.size();) {
    for (const auto& [from, to] : copies) {
      if (!to.empty() && use.indices.contains(to)) use.indices.insert(from);
    }
  }
  return use;
}

}  // namespace

IntegerProbe plan_integer_probe(const Configuration& configuration, const Plan& plan,
                                const FlowOfLaunch& flow_of) {
  if (plan.reference_launches.empty() || plan.own_reference) return {};
  const auto candidates = with_default_fill(configuration, plan);
  if (candidates.empty()) return {};
  const auto use = buffer_use(plan, flow_of);
  IntegerProbe probe{{}, plan.buffers, {}};
  std::vector<std::string> kept;
  for (const std::string& name : candidates) {
    if (use && !use->read.contains(name)) continue;
    (use && !use->indices.contains(name) ? probe.inputs : kept).push_back(name);
  }
  for (Buffer& buffer : probe.buffers) {
    if (contains(probe.inputs, buffer.name)) buffer.fill = {wide_fill(buffer.type.scalar)};
  }
  if (!kept.empty()) {
    probe.notices.push_back(
        fmt::format("negative and large values were not tried in {}, since {}; a range such as "
                    "'{}=random(0,1000)' chooses others",
                    join(kept),
                    use ? "its values serve as indices or loop bounds"
                        : "without clang and a source that it accepts, its values may be indices",
                    kept.front()));
  }
  return probe;
}

}  // namespace cldyno
