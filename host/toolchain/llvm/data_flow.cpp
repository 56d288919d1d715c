// A taint analysis that ignores the order of instructions. Memory is tracked as whole objects: a
// parameter's buffer, a private array, or a local one.
#include "toolchain/llvm/data_flow.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "support/text.hpp"
#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {
namespace {

class FlowTracer {
 public:
  explicit FlowTracer(const LlvmModule& module) : module_(module) {}

  DataFlow trace(const LlvmFunction& kernel) {
    const auto& parameters = kernel.parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      values_[parameters[i].value].objects = {parameters[i].value};
      contents_[parameters[i].value] = {i};
      places_[parameters[i].value] = i;
    }
    const auto blocks = module_.blocks_of(kernel);
    do {
      grew_ = false;
      for (const LlvmBlock& block : blocks) {
        for (const LlvmInstruction& instruction : block.instructions) follow(instruction);
      }
    } while (grew_);
    for (std::size_t to = 0; to < parameters.size(); ++to) {
      for (const std::size_t from : contents_[parameters[to].value]) flow_.copies.emplace(from, to);
    }
    return flow_;
  }

 private:
  struct Facts {
    std::set<std::string_view> objects;  // that it may point into
    std::set<std::size_t> sources;       // the parameters whose values it may come from
    bool counts = false;                 // it may change from one trip of a loop to the next
  };

  template <class T>
  void add(const std::set<T>& more, std::set<T>& set) {
    for (const T& item : more) grew_ = set.insert(item).second || grew_;
  }

  Facts merged(const std::vector<std::string_view>& names) {
    Facts all;
    for (const std::string_view name : names) {
      const Facts& one = values_[name];
      all.objects.insert(one.objects.begin(), one.objects.end());
      all.sources.insert(one.sources.begin(), one.sources.end());
      all.counts = all.counts || one.counts;
      if (name.starts_with('@')) all.objects.insert(name);
    }
    return all;
  }

  std::set<std::size_t> read_from(const std::set<std::string_view>& objects) {
    std::set<std::size_t> sources;
    for (const std::string_view object : objects)
      sources.insert(contents_[object].begin(), contents_[object].end());
    add(sources, flow_.read);
    return sources;
  }

  void write_to(const Facts& operands) {
    for (const std::string_view object : operands.objects) add(operands.sources, contents_[object]);
  }

  Facts call(const LlvmInstruction& instruction) {
    Facts facts = merged(instruction.names);
    const bool loads = instruction.callee.find("vload") != std::string::npos;
    const bool stores = instruction.callee.find("vstore") != std::string::npos;
    if (loads) add(facts.sources, flow_.indices);
    // The offset is the second argument.
    if (stores && instruction.operands.size() > 1)
      add(values_[instruction.operands[1].value].sources, flow_.indices);
    if (!stores) facts.sources.merge(read_from(facts.objects));
    // A function that was not inlined may do anything.
    const LlvmFunction* callee = find_named(module_.functions, instruction.callee);
    if (callee != nullptr && !callee->body.empty()) add(facts.sources, flow_.indices);
    if (!loads) write_to(facts);
    for (const char* limiting : {"min", "max", "clamp", "_sat"}) {
      if (instruction.callee.find(limiting) != std::string::npos) add(facts.sources, flow_.tested);
    }
    return {{}, facts.sources, facts.counts};
  }

  // Notes what an instruction does with values that come straight from a parameter's buffer, and
  // returns whether it is the address of such a lookup.
  bool is_lookup(const LlvmInstruction& instruction) {
    const auto& names = instruction.names;
    if (instruction.opcode == Opcode::load) {
      const Facts address = merged(names);
      if (address.objects.size() == 1 && places_.contains(*address.objects.begin()))
        loaded_[instruction.result] = places_.at(*address.objects.begin());
    }
    // Newer versions of clang compute &b[k + 1] from &b[k].
    if (instruction.opcode == Opcode::address && !names.empty() && looked_up_.contains(names[0]))
      add({looked_up_.at(names[0])}, flow_.indices);
    if (names.empty() || !loaded_.contains(names.back())) return false;
    const std::size_t from = loaded_.at(names.back());
    if (mentions(instruction.text, "sext") || mentions(instruction.text, "zext"))
      loaded_[instruction.result] = from;
    if (instruction.opcode != Opcode::address || names.size() != 2 || !places_.contains(names[0]))
      return false;
    flow_.lookups.emplace(from, places_.at(names[0]));
    looked_up_[instruction.result] = from;
    return true;
  }

  void follow(const LlvmInstruction& instruction) {
    const std::string_view result = instruction.result;
    Facts facts =
        instruction.opcode == Opcode::call ? call(instruction) : merged(instruction.names);
    const auto is_counter = [&](std::string_view name) {
      return values_[name].counts && values_[name].sources.empty();
    };
    if (is_lookup(instruction)) facts.sources.clear();
    for (const char* limiting : {"icmp", "fcmp", "and", "urem"}) {
      if (mentions(instruction.text, limiting)) add(facts.sources, flow_.tested);
    }
    if (mentions(instruction.text, "nsw") ||
        instruction.callee.find("mul24") != std::string::npos ||
        instruction.callee.find("mad24") != std::string::npos)
      add(facts.sources, flow_.signed_operands);
    switch (instruction.opcode) {
      case Opcode::address: add(std::exchange(facts.sources, {}), flow_.indices); break;
      case Opcode::store: write_to(facts); break;
      case Opcode::load: facts = {{}, read_from(facts.objects)}; break;
      case Opcode::allocate: facts = {{result}, {}}; break;
      case Opcode::phi: facts.counts = true; break;
      case Opcode::branch: add(counter_tests_[instruction.operands[0].value], flow_.indices); break;
      case Opcode::integer_comparison:
        if (std::ranges::any_of(instruction.names, is_counter))
          counter_tests_[result] = facts.sources;
        return;
      case Opcode::real_comparison: return;
      default: break;
    }
    if (result.empty()) return;
    Facts& known = values_[result];
    add(facts.objects, known.objects);
    add(facts.sources, known.sources);
    if (facts.counts && !std::exchange(known.counts, true)) grew_ = true;
  }

  const LlvmModule& module_;
  std::map<std::string_view, Facts> values_;
  // These have the sources of what each object holds, and of each comparison with a loop's counter.
  std::map<std::string_view, std::set<std::size_t>> contents_, counter_tests_;
  // These give a parameter's position: by its own name, by those of values read from it, and by
  // those of the addresses that such values index.
  std::map<std::string_view, std::size_t> places_, loaded_, looked_up_;
  DataFlow flow_;
  bool grew_ = false;
};

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataFlow, read, indices, copies, lookups, tested,
                                   signed_operands)

std::string flows_text(const DataFlows& flows) { return nlohmann::json(flows).dump(); }

std::optional<DataFlows> parse_flows(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<DataFlows>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

DataFlows data_flow_of(const LlvmModule& module) {
  DataFlows flows;
  for (const LlvmFunction& function : module.functions) {
    if (function.is_kernel && !function.body.empty())
      flows[function.name] = FlowTracer(module).trace(function);
  }
  return flows;
}

}  // namespace cldyno
