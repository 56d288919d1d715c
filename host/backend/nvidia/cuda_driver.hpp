// What only the CUDA driver, which is installed with NVIDIA's OpenCL driver, tells about a card.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace cldyno {

using Uuid = std::array<unsigned char, 16>;

// Returns the UUID as nvidia-smi prints it, which is how the other functions take it.
std::string uuid_text(const Uuid& uuid);

// Returns the card's index among the CUDA devices, and initialises the driver.
std::optional<int> cuda_ordinal(const std::string& uuid);

// Returns the L2 size of the first card with this name, or 0 if that is not known.
std::int64_t cuda_l2_bytes(const std::string& name);

}  // namespace cldyno
