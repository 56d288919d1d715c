// The winners of a search as a C header, which needs nothing but the standard library.
#include "report/text/renderers.hpp"

#include <cctype>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr const char* header_template =
    R"c({mark}. It is C99 and C++. Tune again rather than edit it. */
#ifndef CLDYNO_WINNERS_{name}_H
#define CLDYNO_WINNERS_{name}_H

#include <stddef.h>
#include <string.h>

typedef struct {{
  const char* device; /* CL_DEVICE_NAME, without spaces at its ends */
{size_member}  struct {{{param_fields} }} params;
  const char* options; /* for clBuildProgram */
  unsigned work_dim;
  size_t global[3]; /* at that size */
  size_t local[3];  /* all 0 for the driver's choice */
  int verified;
  size_t fold[3]; /* the bricks that the grids must be in; all 0 for rows */
}} {name}_config;

static const {name}_config {name}_winners[] = {{
{winners}}};

static inline int {name}_is_for(const {name}_config* config, const char* device) {{
  const size_t length = strlen(config->device);
  if (device == NULL) return 1;
  device += strspn(device, " ");
  if (strncmp(device, config->device, length) != 0) return 0;
  return device[length + strspn(device + length, " ")] == '\0';
}}

static inline double {name}_ratio(long long a, long long b) {{
  const double x = a > 0 ? (double)a : 1.0, y = b > 0 ? (double)b : 1.0;
  return x > y ? x / y : y / x;
}}

/* Returns the device's winner at the nearest size, or NULL if the device was not tuned. A NULL
   device matches any. A winner of another size has been neither verified nor timed at yours. */
static inline const {name}_config* {name}_find(const char* device{size_parameters}) {{
  const {name}_config* nearest = NULL;
  double least = 0;
  for (size_t i = 0; i < sizeof {name}_winners / sizeof {name}_winners[0]; ++i) {{
    const {name}_config* config = &{name}_winners[i];
    const double distance = {distance};
    if (!{name}_is_for(config, device) || (nearest != NULL && distance >= least)) continue;
    nearest = config;
    least = distance;
  }}
  return nearest;
}}

/* Returns the device's best single configuration over all of its sizes, or NULL if it has none. Its
   size and its global size are 0. */
static inline const {name}_config* {name}_overall(const char* device) {{
{overall}  return NULL;
}}

#endif
)c";

constexpr const char* overall_template = R"c(  static const {0}_config overall[] = {{
{1}  }};
  for (size_t i = 0; i < sizeof overall / sizeof overall[0]; ++i) {{
    if ({0}_is_for(&overall[i], device)) return &overall[i];
  }}
)c";

// A question mark could start a trigraph.
std::string c_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') quoted += '\\';
    quoted += code < ' ' || code > '~' ? fmt::format("\\{:03o}", code) : std::string(1, c);
  }
  return quoted + "\"";
}

// OpenCL C lets a macro or a variable have a name that C++ reserves.
std::string c_member(const std::string& name) {
  const auto reserved = words_of(
      "and auto bool break case catch char class compl concept const constexpr continue default "
      "delete do double else enum explicit export extern false float for friend goto if inline "
      "int long mutable namespace new not operator or private protected public register requires "
      "restrict return short signed sizeof static struct switch template this throw true try "
      "typedef typeid typename union unsigned using virtual void volatile while xor");
  return contains(reserved, name) ? name + "_" : name;
}

std::string c_sizes(Shape sizes) {
  sizes.resize(3, sizes.empty() ? 0 : 1);
  return "{" + join(sizes, ", ") + "}";
}

class HeaderWriter {
 public:
  explicit HeaderWriter(const Winners& winners) : winners_(winners) {
    for (const auto* list : {&winners.by_size, &winners.overall}) {
      for (const ExportedWinner& winner : *list) {
        for (const auto& [name, value] : winner.params) {
          if (is_identifier(name)) is_text_[name] = is_text_[name] || !whole_number(value);
        }
      }
    }
  }

  [[nodiscard]] std::string param_fields() const {
    std::string fields;
    for (const auto& [name, is_text] : is_text_)
      fields += fmt::format(" {} {};", is_text ? "const char*" : "long long", c_member(name));
    return fields.empty() ? " int none;" : fields;
  }

  [[nodiscard]] std::string rows(const std::vector<ExportedWinner>& list,
                                 const std::string& indent) const {
    std::string text;
    for (const ExportedWinner& winner : list) {
      Shape size;
      for (const std::string& name : winners_.size_names)
        size.push_back(winner.size.contains(name) ? winner.size.at(name) : 0);
      std::vector<std::string> params;
      for (const auto& [name, is_text] : is_text_) {
        const std::string value = winner.params.contains(name) ? winner.params.at(name) : "";
        params.push_back(is_text ? c_string(value) : value);
      }
      text += fmt::format(
          "{}{{{},{} {{{}}}, {}, {}, {}, {}, {:d}, {}}},\n", indent, c_string(winner.device),
          size.empty() ? "" : " {" + join(size, ", ") + "},", params.empty() ? "0" : join(params),
          c_string(winner.options), std::max(winner.global.size(), winner.local.size()),
          c_sizes(winner.global), c_sizes(winner.local), winner.verified, c_sizes(winner.fold));
    }
    return text;
  }

 private:
  const Winners& winners_;
  std::map<std::string, bool> is_text_;  // by parameter: whether any of its values is no integer
};

}  // namespace

std::string render_winners_header(const Winners& winners, std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '_');
  if (!is_identifier(name)) name.insert(0, "tuned_");
  std::string size_fields;
  std::string size_parameters;
  std::vector<std::string> ratios;
  for (const std::string& size : winners.size_names) {
    size_fields += fmt::format(" long long {};", c_member(size));
    size_parameters += fmt::format(", long long size_{}", size);
    ratios.push_back(
        fmt::format("{0}_ratio(config->size.{1}, size_{2})", name, c_member(size), size));
  }
  const HeaderWriter writer(winners);
  return fmt::format(
      header_template, fmt::arg("mark", winners_header_mark), fmt::arg("name", name),
      fmt::arg("size_member", size_fields.empty() ? ""
                                                  : "  struct {" + size_fields +
                                                        " } size; /* that it was tuned at */\n"),
      fmt::arg("param_fields", writer.param_fields()),
      fmt::arg("winners", writer.rows(winners.by_size, "  ")),
      fmt::arg("size_parameters", size_parameters),
      fmt::arg("distance", ratios.empty() ? "1" : join(ratios, " * ")),
      fmt::arg("overall",
               winners.overall.empty()
                   ? "  (void)device;\n"
                   : fmt::format(overall_template, name, writer.rows(winners.overall, "    "))));
}

}  // namespace cldyno
