// libFuzzer's entry. tools/fuzz builds it, and names the parser and its corpus in the environment.
#include <cstdlib>

#include "helpers/parsers.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace {

const cldyno::ParserTarget* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* corpus = std::getenv("CORPUS");
  const std::filesystem::path folder = corpus != nullptr ? corpus : "";
  target = cldyno::find_named(cldyno::parser_targets(), folder.filename().string());
  if (target == nullptr) {
    fmt::print("{}\n", cldyno::join(cldyno::names_of(cldyno::parser_targets()), " "));
    std::exit(corpus != nullptr ? 2 : 0);
  }
  for (std::size_t i = 0; i < target->seeds.size(); ++i)
    cldyno::write_file(folder / fmt::format("seed{}", i), target->seeds[i]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target->parse({reinterpret_cast<const char*>(data), size});
  } catch (const cldyno::Error&) {
    // A refusal is the right answer to most input.
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
