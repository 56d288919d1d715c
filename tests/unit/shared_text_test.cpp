// A sweep's memory grows with its distinct sources and binaries, and not with its configurations.
#include "support/shared_text.hpp"

#include "helpers/scratch.hpp"

namespace cldyno {
namespace {

TEST_CASE("equal texts share their memory, and others are ordered by their bytes") {
  const std::string bytes("a\0b", 3);
  std::optional<SharedText> first(bytes);
  const SharedText second(bytes);
  CHECK(first->str().data() == second.str().data());
  first.reset();
  CHECK(second.str() == bytes);
  CHECK(SharedText(bytes) == second);
  CHECK(SharedText("a") != second);
  CHECK(std::is_lt(SharedText("a") <=> second));
  CHECK(SharedText().empty());
}

}  // namespace
}  // namespace cldyno
