// The planner's input: one kernel on one device, with one value for everything that can be swept.
#pragma once

#include <memory>
#include <optional>

#include "model/workload.hpp"
#include "support/error.hpp"

namespace cldyno {

enum class VerifyMode { quick, all, off };
enum class BufferMode { copied, mapped };
enum class QueueMode { in_order, out_of_order };

constexpr auto enum_names(VerifyMode /*any*/) { return std::array{"quick", "all", "off"}; }
constexpr auto enum_names(BufferMode /*any*/) { return std::array{"copied", "mapped"}; }
constexpr auto enum_names(QueueMode /*any*/) { return std::array{"in-order", "out-of-order"}; }

struct Configuration {
  std::shared_ptr<const Workload> workload;
  Kernel kernel;
  Device device;
  std::string label;  // the swept values that tell it from others of the same kernel and device

  std::string preset;
  Bindings bindings;
  Value steps;
  LaunchSpec flags;                // these override the kernel's header
  std::vector<std::string> tuned;  // those of the flags' defines that come from a stored winner
  // The header and flags of the command's first configuration, which a reference may borrow.
  LaunchSpec first;

  std::int64_t threads = 0;  // 0 for the whole device
  Partition partition = Partition::none;
  std::optional<Route> route;
  // With either of these, the transfers are timed too.
  std::optional<BufferMode> buffers;
  std::optional<QueueMode> queue;
  std::int64_t chunks = 8;
  bool cold_caches = false;

  VerifyMode verify = VerifyMode::quick;
  std::vector<Save> saves;
  bool wants_thumbnail = false, each_command = false;  // as in Plan
  bool only_compiles = false;                          // then no geometry is needed
  double timeout_seconds = 60;
};

// This kernel cannot run with these values, but the command's other configurations may be fine.
class Unsupported : public LocatedError {
  using LocatedError::LocatedError;
};

template <class... Args>
[[noreturn]] void fail_unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw Unsupported(Exit::usage, fmt::format(format, std::forward<Args>(args)...));
}

// The planner adds to such a list what the user should know of but that does not stop it.
using Notices = std::vector<std::string>;

}  // namespace cldyno
