// cldyno's own parsers, each as a function of any bytes. The fuzzer and the seeded tests share
// them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cldyno {

struct ParserTarget {
  std::string name;
  std::vector<std::string> seeds;  // valid inputs
  // Bad input is an Error. Any other exception is a fault, and so is a broken property.
  void (*parse)(std::string_view bytes);
};

const std::vector<ParserTarget>& parser_targets();

}  // namespace cldyno
