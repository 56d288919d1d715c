// Hashes that are the same on every machine and in every release.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cldyno {

std::uint64_t hash(std::string_view bytes, std::uint64_t seed = 0);
std::string hash_text(std::string_view bytes);

}  // namespace cldyno
