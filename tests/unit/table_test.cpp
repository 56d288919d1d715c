// Text in columns.
#include "report/text/table.hpp"

#include "helpers/scratch.hpp"

namespace cldyno {
namespace {

TEST_CASE("columns align, and an empty one is left out") {
  CHECK(render_table({{"name", "none", "n"}, {"across"}, {"a", "", "100"}}, "llr") ==
        "name    n\nacross\na     100\n");
}

TEST_CASE("a last column wraps under itself") {
  const std::string fills(text_columns - 7, 'x');
  CHECK(render_list({{"key", fills + " a b"}}, "lw") == "key  " + fills + " a\n     b\n");
}

}  // namespace
}  // namespace cldyno
