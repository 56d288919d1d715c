#include "workload/workload_file.hpp"

#include <bit>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/overwrite.hpp"
#include "support/text.hpp"
#include "workload/document.hpp"
#include "workload/file_names.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"
#include "workload/verify_spec.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t workload_format = 1;
constexpr std::size_t max_names = 500;

class WorkloadReader {
 public:
  WorkloadReader(std::string_view text, const std::string& path)
      : root_(parse_document(text, path)), folder_(std::filesystem::path(path).parent_path()) {
    const std::filesystem::path file = std::filesystem::absolute(path).lexically_normal();
    workload_.path = path;
    workload_.name = (file.stem() == "workload" ? file.parent_path() : file).stem().string();
  }

  Workload read() {
    const Node& format = root_.required("format");
    if (format.count() != workload_format) {
      fail_at(format.where, "this cldyno reads format {}, not {}; use a newer cldyno",
              workload_format, format.text);
    }
    for (const Node& fold : {root_["fold"], root_["flags"]["fold"]}) {
      if (fold)
        fail_at(fold.where, "'fold' belongs to one kernel's code; move it to that kernel's header");
    }
    workload_.launch = read_launch(
        root_,
        {"format", "name",    "description", "positional", "steps",   "swap",   "items",   "unit",
         "flops",  "bytes",   "kernels",     "variables",  "buffers", "rule",   "verify",  "limit",
         "preset", "fastest", "openmp",      "split",      "flags",   "report", "formulas"},
        folder_);
    workload_.flags = read_launch(root_["flags"], {}, folder_);
    if (root_["name"]) workload_.name = root_["name"].string();
    workload_.description = root_["description"].string();
    for (const Node& variable : root_["variables"].members()) read_variable(variable);
    for (const Node& buffer : root_["buffers"].members()) read_buffer(buffer);
    for (const Node& formula : root_["formulas"].members()) {
      claim_name(formula);
      workload_.formulas[formula.name] = {formula.value().expression(), formula.where};
    }
    for (const Node& rule : root_["rule"].items()) read_rule(rule);
    read_work();
    if (root_["verify"])
      workload_.verify = read_verify(root_["verify"], names_of(workload_.buffers), folder_);
    read_report(root_["report"]);
    if (root_["limit"]) read_limit(root_["limit"]);
    for (const Node& preset : root_["preset"].members()) {
      workload_.presets[preset.name] = bindings(preset);
    }
    read_kernels();
    check_margins();
    check_optional_launches();
    return workload_;
  }

 private:
  [[nodiscard]] Bindings bindings(const Node& table) const {
    Bindings result = table.bindings();
    for (auto& [name, value] : result) value = anchored(value, folder_);
    return result;
  }

  void claim_name(const Node& node) const {
    if (workload_.variables.size() + workload_.buffers.size() + workload_.formulas.size() >=
        max_names)
      fail_at(node.where, "a workload may have at most {} variables, buffers and formulas",
              max_names);
    if (!is_identifier(node.name) || find_named(workload_.variables, node.name) != nullptr ||
        find_named(workload_.buffers, node.name) != nullptr) {
      fail_at(node.where, "the name '{}' is taken, or is no C identifier; choose another",
              node.name);
    }
  }

  void read_variable(const Node& node) {
    claim_name(node);
    if (node.kind != Node::Kind::table) {
      workload_.variables.push_back(
          variable_with_default(node.name, anchored(node.value(), folder_)));
      return;
    }
    node.allow_only({"default", "help"});
    workload_.variables.push_back(variable_with_default(
        node.name, anchored(node.required("default").value(), folder_), node["help"].string()));
  }

  void read_buffer(const Node& node) {
    claim_name(node);
    node.allow_only({"like", "type", "shape", "section", "halo", "align", "fill", "help",
                     "write_only", "scratch", "struct", "image", "margin"});
    BufferSpec buffer;
    if (const Node& like = node["like"]) {
      const BufferSpec* model = find_named(workload_.buffers, like.string());
      if (model == nullptr) {
        fail_at(like.where, "no buffer '{}' stands above this one{}", like.text,
                suggestion(like.text, names_of(workload_.buffers)));
      }
      buffer = *model;
    } else {
      buffer.fill = {"random", node.where};
    }
    buffer.name = node.name;
    buffer.write_only = node["write_only"].flag();
    buffer.scratch = node["scratch"].flag();
    if (node["struct"]) buffer.record = node["struct"].string();
    buffer.help = node["help"].string();
    read_elements(node, buffer);
    if (node["section"]) buffer.section = node["section"].values();
    if (node["halo"]) buffer.halo = node["halo"].count();
    if (node["align"]) buffer.align_bytes = node["align"].count();
    if (node["fill"]) buffer.fill = anchored(node["fill"].value(), folder_);
    if (buffer.shape.empty() || buffer.shape.size() > 3) {
      fail_at(node.where, "the shape of {} must have one, two or three axes", node.name);
    }
    read_margin(node, buffer);
    if (std::popcount(static_cast<std::uint64_t>(buffer.align_bytes)) > 1) {
      fail_at(node.where, "'align' must be a power of two, in bytes");
    }
    workload_.buffers.push_back(buffer);
  }

  static void read_margin(const Node& node, BufferSpec& buffer) {
    if (node["margin"]) buffer.margin.clear();
    for (const Node& axis : node["margin"].items()) {
      const auto widths =
          axis.kind == Node::Kind::array ? axis.values() : std::vector(2, axis.value());
      if (widths.size() != 2)
        fail_at(axis.where, "an axis has one width of margin, or two: [before, after]");
      append(buffer.margin, widths);
    }
    if (buffer.margin.empty()) return;
    if (buffer.margin.size() != 2 * buffer.shape.size())
      fail_at(node.where, "the margin of {} needs an entry for each axis of its shape", node.name);
    if (buffer.format || !buffer.record.empty())
      fail_at(node.where, "{} holds pixels or structs, so it can have no margin; remove that",
              node.name);
  }

  static void read_elements(const Node& node, BufferSpec& buffer) {
    if (node["type"] && node["image"])
      fail_at(node.where, "the format in 'image' gives the type of {}; leave out 'type'",
              node.name);
    if (buffer.sized_by_kernel) buffer.shape.pop_back();
    if (node["type"] || node["image"] || !node["like"]) {
      buffer.format =
          node["image"] ? std::optional(read_image_format(node["image"])) : std::nullopt;
      buffer.sized_by_kernel = node["struct"] && !node["type"];
      buffer.type = buffer.format ? buffer.format->element() : ElementType{Scalar::u8};
      if (!buffer.format && !buffer.sized_by_kernel)
        buffer.type = element_type(read_type(node.required("type")));
    }
    if (node["shape"] || !node["like"]) buffer.shape = node.required("shape").values();
    if (buffer.sized_by_kernel) buffer.shape.emplace_back(Number(1), node.where);
  }

  // Launches take an axis for its length with the margin, which must therefore be one length.
  void check_margins() const {
    std::map<std::string, std::string> widths;
    for (const BufferSpec& buffer : workload_.buffers) {
      const std::string& where = root_["buffers"][buffer.name].where;
      for (std::size_t axis = 0; 2 * axis < buffer.margin.size(); ++axis) {
        const std::string& name = buffer.shape[axis].spelling();
        const std::string own =
            buffer.margin[2 * axis].spelling() + ", " + buffer.margin[2 * axis + 1].spelling();
        if (own != "0, 0" && find_named(workload_.variables, name) == nullptr)
          fail_at(where,
                  "an axis with a margin must be one variable, not '{}'; add a variable for it",
                  name);
        if (widths.emplace(name, own).first->second != own)
          fail_at(where,
                  "{} has the margin [{}] here and [{}] above; use one, or another variable for "
                  "this axis",
                  name, own, widths.at(name));
      }
    }
    if (!widths.empty() && (!workload_.openmp_kernels.empty() ||
                            workload_.verify.reference.kind == Reference::Kind::builtin))
      fail_at(workload_.path,
              "built-in functions do not compute a margin; name a .cl file as the reference, and "
              "remove the [openmp] kernels");
  }

  void check_optional_launches() const {
    auto known = names_of(workload_.variables);
    append(known, names_of(workload_.buffers));
    for (const Node& launch : root_["launch"].items()) {
      if (const Node& name = launch["unless"])
        check_known(name.text, known, "variable or buffer", name.where);
    }
  }

  void read_rule(const Node& node) {
    node.allow_only({"require", "warn", "message"});
    const bool warns = static_cast<bool>(node["warn"]);
    if (warns && node["require"]) fail_at(node.where, "a rule has 'require' or 'warn', not both");
    workload_.rules.push_back({node.required(warns ? "warn" : "require").value(),
                               node.required("message").string(), warns});
  }

  void read_work() {
    workload_.positional = root_["positional"].names(names_of(workload_.variables), "variable");
    workload_.swap = root_["swap"].names(names_of(workload_.buffers), "buffer");
    if (root_["swap"] && (workload_.swap.size() != 2 || workload_.swap[0] == workload_.swap[1])) {
      fail_at(root_["swap"].where, "'swap' must name two buffers");
    }
    workload_.steps = root_["steps"].value();
    workload_.split = root_["split"].string();
    if (root_["split"])
      check_known(workload_.split, names_of(workload_.variables), "variable", root_["split"].where);
    workload_.items = root_["items"].value();
    workload_.flops = root_["flops"].value();
    workload_.bytes = root_["bytes"].value();
    if (root_["unit"]) workload_.unit = root_["unit"].string();
  }

  void read_report(const Node& node) {
    node.allow_only({"fail_on_slowdown", "markdown"});
    workload_.report.fail_on_slowdown = node["fail_on_slowdown"].flag();
    if (node["markdown"]) workload_.report.markdown = folder_ / node["markdown"].string();
  }

  void read_limit(const Node& node) {
    node.allow_only({"workload", "with"});
    const Value name = node.required("workload").value();
    workload_.limit = {name.spelling(), name.origin(), node["with"].bindings()};
  }

  void read_kernels() {
    auto& paths = workload_.kernel_paths;
    for (const std::string& name : root_["kernels"].strings()) {
      paths.push_back((folder_ / name).string());
    }
    if (!root_["kernels"]) {
      for (const auto& file :
           std::filesystem::directory_iterator(folder_.empty() ? "." : folder_)) {
        const auto name = file.path().filename();
        if (name.extension() == ".cl") paths.push_back((folder_ / name).string());
      }
      // The reference, the preludes and the other launches' files are no kernels to be tested.
      const auto drop = [&](const std::string& file) {
        std::erase_if(paths, [&](const std::string& path) { return same_file(path, file); });
      };
      if (workload_.verify.reference.entry.empty()) drop(workload_.verify.reference.name);
      for (const LaunchStep& step : workload_.launch.sequence) drop(step.file);
      for (const LaunchSpec* launch : {&workload_.launch, &workload_.flags}) {
        for (const std::string& prelude : launch->preludes) drop(prelude);
      }
      std::ranges::sort(paths);
    }
    for (const Node& kernel : root_["openmp"].members()) {
      workload_.openmp_kernels.push_back(read_openmp_kernel(kernel));
    }
    root_["fastest"].allow_only(all_names<DeviceType>());
    for (const auto& [type, name] : root_["fastest"].bindings())
      workload_.fastest[type] = name.spelling();
  }

  Node root_;
  std::filesystem::path folder_;
  Workload workload_;
};

}  // namespace

Workload parse_workload(std::string_view text, const std::string& path) {
  return WorkloadReader(text, path).read();
}

Workload load_workload(const std::string& path) { return parse_workload(read_text(path), path); }

}  // namespace cldyno
