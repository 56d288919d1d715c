// A taint analysis that ignores the order of instructions. Memory is tracked as whole objects: a
// parameter's buffer, a private array, or a local one.
#include "toolchain/data_flow.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

// Returns the names of values, such as %12 and @tile, in their order.
std::vector<std::string> llvm_names(std::string_view text) {
  std::vector<std::string> names;
  for (auto at = text.find_first_of("%@"); at != std::string_view::npos;
       at = text.find_first_of("%@", at)) {
    const std::size_t start = at++;
    while (at < text.size() && (is_word(text[at]) || text[at] == '.')) ++at;
    names.emplace_back(text.substr(start, at - start));
  }
  return names;
}

class FlowTracer {
 public:
  // `parameters` is what follows the opening parenthesis of the function's definition.
  FlowTracer(const std::string& parameters, const std::set<std::string>& functions)
      : functions_(functions) {
    for (const std::string& parameter : split_list(parameters)) {
      const auto names = llvm_names(parameter);
      if (names.empty()) continue;
      values_[names.back()].objects = {names.back()};
      contents_[names.back()] = {parameters_.size()};
      parameters_.push_back(names.back());
    }
  }

  DataFlow trace(const std::vector<std::string>& body) {
    do {
      grew_ = false;
      for (const std::string& line : body) follow(line);
    } while (grew_);
    for (std::size_t to = 0; to < parameters_.size(); ++to) {
      for (const std::size_t from : contents_[parameters_[to]]) flow_.copies.emplace(from, to);
    }
    return flow_;
  }

 private:
  struct Facts {
    std::set<std::string> objects;  // that it may point into
    std::set<std::size_t> sources;  // the parameters whose values it may come from
    bool counts = false;            // it may change from one trip of a loop to the next
  };

  template <class T>
  void add(const std::set<T>& more, std::set<T>& set) {
    for (const T& item : more) grew_ = set.insert(item).second || grew_;
  }

  Facts merged(const std::vector<std::string>& names) {
    Facts all;
    for (const std::string& name : names) {
      const Facts& one = values_[name];
      all.objects.insert(one.objects.begin(), one.objects.end());
      all.sources.insert(one.sources.begin(), one.sources.end());
      all.counts = all.counts || one.counts;
      if (name.starts_with('@')) all.objects.insert(name);
    }
    return all;
  }

  std::set<std::size_t> read_from(const std::set<std::string>& objects) {
    std::set<std::size_t> sources;
    for (const std::string& object : objects)
      sources.insert(contents_[object].begin(), contents_[object].end());
    add(sources, flow_.read);
    return sources;
  }

  void write_to(const Facts& operands) {
    for (const std::string& object : operands.objects) add(operands.sources, contents_[object]);
  }

  Facts call(std::vector<std::string> names, const std::string& line) {
    const auto callee =
        std::ranges::find_if(names, [](const auto& name) { return name.starts_with('@'); });
    const std::string function = callee != names.end() ? *callee : "";
    if (callee != names.end()) names.erase(callee);
    Facts facts = merged(names);
    const auto is = [&](const char* part) { return function.find(part) != std::string::npos; };
    if (is("vload")) add(facts.sources, flow_.indices);
    // The offset is the second argument.
    const auto arguments = split_list(line.substr(line.find('(', line.find(function)) + 1));
    if (is("vstore") && arguments.size() > 1)
      add(merged(llvm_names(arguments[1])).sources, flow_.indices);
    if (!is("vstore")) facts.sources.merge(read_from(facts.objects));
    // A function that was not inlined may do anything.
    if (functions_.contains(function)) add(facts.sources, flow_.indices);
    if (!is("vload")) write_to(facts);
    return {{}, facts.sources, facts.counts};
  }

  void follow(const std::string& line) {
    auto names = llvm_names(line);
    const auto words = words_of(line);
    const bool assigns = words.size() > 2 && words[1] == "=";
    if (names.empty()) return;
    const std::string result = assigns ? names.front() : "";
    if (assigns) names.erase(names.begin());
    const std::string& opcode = words[assigns ? 2 : 0];
    Facts facts = contains(words, "call") ? call(names, line) : merged(names);
    if (opcode == "getelementptr" || opcode == "inttoptr")
      add(std::exchange(facts.sources, {}), flow_.indices);
    if (opcode == "store") write_to(facts);
    if (opcode == "load") facts = {{}, read_from(facts.objects)};
    if (opcode == "alloca") facts = {{result}, {}};
    if (opcode == "phi") facts.counts = true;
    if (opcode == "icmp" && std::ranges::any_of(names, [&](const std::string& name) {
          return values_[name].counts && values_[name].sources.empty();
        }))
      counter_tests_[result] = facts.sources;
    if (opcode == "br" && counter_tests_.contains(names.front()))
      add(counter_tests_[names.front()], flow_.indices);
    if (!assigns || opcode == "icmp" || opcode == "fcmp") return;
    Facts& known = values_[result];
    add(facts.objects, known.objects);
    add(facts.sources, known.sources);
    if (facts.counts && !std::exchange(known.counts, true)) grew_ = true;
  }

  const std::set<std::string>& functions_;
  std::vector<std::string> parameters_;
  std::map<std::string, Facts> values_;
  std::map<std::string, std::set<std::size_t>> contents_;  // the sources of what each object holds
  std::map<std::string, std::set<std::size_t>> counter_tests_;  // comparisons with a loop's counter
  DataFlow flow_;
  bool grew_ = false;
};

}  // namespace

std::map<std::string, DataFlow> data_flow_in_llvm(const std::string& text) {
  const auto lines = lines_of(text);
  const auto name_in = [](const std::string& line) {
    const auto names = llvm_names(line.substr(std::min(line.find('@'), line.size())));
    if (names.empty()) fail(Exit::build, "clang has defined a function without a name");
    return names.front();
  };
  std::set<std::string> functions;
  for (const std::string& line : lines) {
    if (line.starts_with("define ")) functions.insert(name_in(line));
  }
  std::map<std::string, DataFlow> flows;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!line->starts_with("define ") || !mentions(*line, "spir_kernel")) continue;
    const auto open = line->find('(', line->find('@'));
    flows[name_in(*line).substr(1)] = FlowTracer(line->substr(open + 1), functions)
                                          .trace({line + 1, std::find(line, lines.end(), "}")});
  }
  return flows;
}

std::optional<std::map<std::string, DataFlow>> trace_data_flow(const Program& program,
                                                               double timeout_seconds) {
  if (program.source.empty()) return std::nullopt;
  try {
    return data_flow_in_llvm(optimise_to_llvm(
        program, LlvmForm::text, {"-fno-unroll-loops", "-mllvm", "-inline-threshold=10000"},
        timeout_seconds));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cldyno
