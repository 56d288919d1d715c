// What only the CUDA driver, which is installed with NVIDIA's OpenCL driver, tells about a card.
#include "backend/nvidia/nvidia.hpp"

#include "support/format.hpp"
#include "support/shared_library.hpp"

namespace cldyno {
namespace {

const SharedLibrary& cuda() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

// Returns the ordinal of the first device whose handle `is_wanted`.
template <class Predicate>
std::optional<int> find_cuda_device(const Predicate& is_wanted) {
  if (!cuda().succeeds("cuInit", 0U)) return std::nullopt;
  for (int ordinal = 0, device = 0; cuda().succeeds("cuDeviceGet", &device, ordinal); ++ordinal) {
    if (is_wanted(device)) return ordinal;
  }
  return std::nullopt;
}

}  // namespace

std::string uuid_text(const Uuid& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < uuid.size(); ++i)
    text += fmt::format("{}{:02x}", i % 2 == 0 && i != 2 && i <= 10 ? "-" : "", uuid[i]);
  return text;
}

std::optional<int> cuda_ordinal(const std::string& uuid) {
  return find_cuda_device([&](int device) {
    Uuid found{};
    return cuda().succeeds("cuDeviceGetUuid", found.data(), device) && uuid_text(found) == uuid;
  });
}

std::int64_t cuda_l2_bytes(const std::string& name) {
  constexpr int l2_cache_size = 38;
  int bytes = 0;
  find_cuda_device([&](int device) {
    std::array<char, 256> found{};
    return cuda().succeeds("cuDeviceGetName", found.data(), 255, device) && name == found.data() &&
           cuda().succeeds("cuDeviceGetAttribute", &bytes, l2_cache_size, device);
  });
  return bytes;
}

}  // namespace cldyno
