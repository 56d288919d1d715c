#include "simulator/instrument.hpp"

#include <regex>
#include <set>

#include "simulator/block_order.hpp"
#include "simulator/image_functions.hpp"
#include "simulator/llvm_module.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

struct Operand {
  std::string pointer;  // with its type
  AccessKind kind;
  std::int64_t bytes;
};

std::int64_t bytes_of(const std::string& text) {
  const LlvmType type = first_type_in(text);
  return type.scalar_bytes * type.lanes;
}

// Returns the memory that an instruction reads and writes.
std::vector<Operand> memory_operands(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const std::string& opcode = instruction.opcode;
  if (opcode == "load") return {{operands[1], AccessKind::load, bytes_of(operands[0])}};
  if (opcode == "store") {
    const bool streams = !instruction.attached("!nontemporal").empty();
    return {{operands[1], streams ? AccessKind::streaming_store : AccessKind::store,
             bytes_of(operands[0])}};
  }
  if (opcode == "atomicrmw" || opcode == "cmpxchg")
    return {{operands[0], AccessKind::atomic, bytes_of(operands[1])}};
  const std::string callee = instruction.callee();
  if (!callee.starts_with("llvm.mem")) return {};
  // These calls copy or fill structs, whose sizes are constants.
  const auto arguments = instruction.arguments();
  const std::int64_t bytes = std::atoll(words_of(arguments[2]).back().c_str());
  if (callee.starts_with("llvm.memset")) return {{arguments[0], AccessKind::store, bytes}};
  return {{arguments[1], AccessKind::load, bytes}, {arguments[0], AccessKind::store, bytes}};
}

// Returns a pointer operand without its atomic operation, its attributes and its memory ordering.
std::string bare_pointer(const std::string& operand) {
  static const std::regex extras(
      R"(^((weak|volatile|xchg|f?add|f?sub|n?and|x?or|[uf]?max|[uf]?min) )+| (noundef|nonnull|noalias|nocapture|readonly|writeonly|captures\(\w+\)|align \d+|dereferenceable\(\d+\)|syncscope\(.*\)|unordered|monotonic|acquire|release|seq_cst)(?= |$))");
  return std::regex_replace(operand, extras, "");
}

class FunctionRewriter {
 public:
  FunctionRewriter(const LlvmModule& module, LlvmFunction& function, const Builtins& builtins,
                   Instruments& instruments)
      : module_(module),
        blocks_(function.blocks),
        builtins_(builtins),
        made_(instruments),
        first_counter_(instruments.counters.size()),
        before_end_(blocks_.size()) {}

  void rewrite() {
    made_.counters.resize(first_counter_ + blocks_.size());
    find_index_work();
    std::vector<int> state(blocks_.size());
    find_loops(0, state);
    const auto ranks = block_ranks(blocks_);
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      CountedBlock& block = made_.counters[first_counter_ + i];
      block.rank = ranks[i];
      for (Instruction& instruction : blocks_[i].instructions) {
        module_.locate(instruction.attached("!dbg"), place_);
        add_instructions(count_work(instruction, block.operations), block);
        for (const Operand& operand : memory_operands(instruction)) {
          if (!mentions(operand.pointer, "addrspace")) ++block.operations.private_accesses;
          report_access(operand, instruction);
        }
        if (const auto kind = image_access(instruction.callee())) report_pixels(*kind, instruction);
      }
      block.branch = place_;
      blocks_[i].instructions.back().text.insert(
          0, before_end_[i] + counting(first_counter_ + i, "false"));
    }
  }

 private:
  static std::string counting(std::size_t counter, const std::string& plus_one) {
    return fmt::format("  call void @cldyno_count(i32 {}, i1 zeroext {})\n", counter, plus_one);
  }

  // Finds every instruction that an address is computed from, going back as far as the loads.
  void find_index_work() {
    std::map<std::string, const Instruction*> makers;
    std::vector<std::string> open;
    for (const BasicBlock& block : blocks_) {
      for (const Instruction& instruction : block.instructions) {
        makers[instruction.result] = &instruction;
        for (const Operand& operand : memory_operands(instruction)) {
          if (mentions(operand.pointer, "addrspace"))
            open.push_back(words_of(bare_pointer(operand.pointer)).back());
        }
      }
    }
    while (!open.empty()) {
      const auto maker = makers.find(open.back());
      open.pop_back();
      if (maker != makers.end() && maker->second->opcode != "load" &&
          index_work_.insert(maker->first).second)
        append(open, maker->second->values);
    }
  }

  // The search is depth-first: an edge to a block that is still being visited closes a loop.
  void find_loops(std::size_t from, std::vector<int>& state) {
    state[from] = 1;
    const Instruction& end = blocks_[from].instructions.back();
    for (std::size_t i = 0; i < end.values.size(); ++i) {
      const auto to = static_cast<std::size_t>(
          std::ranges::find(blocks_, end.values[i].substr(1), &BasicBlock::label) -
          blocks_.begin());
      if (to == blocks_.size()) continue;
      if (state[to] == 0) find_loops(to, state);
      if (state[to] == 1 && end.opcode == "br") add_back_edge(from, to, i + 2 == end.values.size());
    }
    state[from] = 2;
  }

  void add_back_edge(std::size_t from, std::size_t to, bool if_true) {
    const auto [known, is_new] = loop_of_.emplace(to, made_.loops.size());
    if (is_new) made_.loops.push_back({{}, first_counter_ + to, {}});
    CountedLoop& loop = made_.loops[known->second];
    const Instruction& end = blocks_[from].instructions.back();
    if (is_new) module_.locate(end.attached("!dbg"), loop.place);
    module_.locate(end.attached("!llvm.loop"), loop.place);
    if (!end.operands[0].starts_with("i1 "))
      return loop.back_edges.push_back(first_counter_ + from);
    loop.tests_first = false;
    const std::size_t pair = made_.counters.size();
    made_.counters.resize(pair + 2);
    before_end_[from] += counting(pair, end.operands[0].substr(3));
    loop.back_edges.push_back(if_true ? pair + 1 : pair);
  }

  void add_instructions(double count, CountedBlock& block) const {
    if (count == 0) return;
    block.instructions += count;
    const auto same = [&](const auto& line) {
      return line.first.line == place_.line && line.first.file == place_.file;
    };
    const auto known = std::ranges::find_if(block.lines, same);
    (known != block.lines.end() ? *known : block.lines.emplace_back(place_, 0)).second += count;
  }

  // Returns how many instructions it would be on a GPU, which has no vectors except in accesses.
  double count_work(const Instruction& instruction, Operations& work) {
    const std::string callee = instruction.callee();
    const bool fused = callee.starts_with("llvm.fmuladd") || callee.starts_with("llvm.fma.");
    Builtin done;
    if (const auto builtin = builtins_.by_symbol.find(callee);
        builtin != builtins_.by_symbol.end()) {
      done = builtin->second;
    } else if (fused || mentions("fadd fsub fmul fdiv frem", instruction.opcode)) {
      const LlvmType type = first_type_in(instruction.operands[0]);
      done = {static_cast<double>(type.lanes * (fused ? 2 : 1)), type.scalar_bytes == 8};
    }
    work.flops += done.flops;
    work.double_flops += done.is_double ? done.flops : 0;
    work.float_instructions += done.flops > 0 ? 1 : 0;
    work.barriers += done.is_barrier ? 1 : 0;
    made_.has_barrier = made_.has_barrier || done.is_barrier;
    const bool divides = mentions("sdiv udiv srem urem", instruction.opcode);
    if (done.flops > 0) return fused || mentions(callee, "fma") ? done.flops / 2 : done.flops;
    if (!divides && !mentions("add sub mul shl lshr ashr and or xor select", instruction.opcode))
      return mentions("icmp fcmp switch load store atomicrmw cmpxchg", instruction.opcode) ||
                     done.is_barrier
                 ? 1
                 : 0;
    const bool for_address = index_work_.contains(instruction.result);
    ++(for_address ? work.index_operations : work.integer_operations);
    // A division by a constant compiles to a multiplication, so it is not counted.
    const bool is_slow = divides && instruction.operands[1].starts_with('%');
    if (for_address && is_slow) ++work.index_divisions;
    return static_cast<double>(first_type_in(instruction.operands[0]).lanes) *
           (is_slow ? division_instructions : 1);
  }

  void report_access(const Operand& operand, Instruction& instruction) {
    const std::size_t space = operand.pointer.find("addrspace(");
    if (space == std::string::npos || operand.bytes == 0) return;
    Site site{place_.file, place_.line, operand.kind, MemorySpace::global, operand.bytes};
    if (operand.pointer[space + 10] == '2') site.space = MemorySpace::constant;
    if (operand.pointer[space + 10] == '3') site.space = MemorySpace::local;
    instruction.text.insert(0, fmt::format("  %cldyno.{0} = ptrtoint {1} to i64\n  call void "
                                           "@cldyno_access(i32 {0}, i64 %cldyno.{0})\n",
                                           made_.sites.size(), bare_pointer(operand.pointer)));
    add_site(site);
  }

  void report_pixels(AccessKind kind, Instruction& instruction) {
    instruction.text.insert(
        0, fmt::format("  call void @cldyno_image_site(i32 {})\n", made_.sites.size()));
    for (std::size_t i = 0; i < HostImage::sites_per_call; ++i)
      add_site({place_.file, place_.line, kind, MemorySpace::global, std::int64_t{1} << i, true});
  }

  void add_site(const Site& site) {
    if (made_.sites.size() == Event::max_sites)
      fail(Exit::device, "it has over {} loads and stores", Event::max_sites);
    made_.sites.push_back(site);
  }

  const LlvmModule& module_;
  std::vector<BasicBlock>& blocks_;
  const Builtins& builtins_;
  Instruments& made_;
  std::size_t first_counter_;
  std::vector<std::string> before_end_;
  std::set<std::string> index_work_;
  std::map<std::size_t, std::size_t> loop_of_;  // by its header
  Site place_;
};

}  // namespace

std::string instrument(const std::string& llvm, const Builtins& builtins,
                       Instruments& instruments) {
  // A recent clang has types of its own for images, samplers and events, which no CPU has.
  LlvmModule module(
      std::regex_replace(llvm, std::regex(R"(target\("spirv\.[^)]*\))"), "ptr addrspace(1)"));
  for (LlvmFunction& function : module.functions) {
    if (!builtins.by_symbol.contains(function.name))
      FunctionRewriter(module, function, builtins, instruments).rewrite();
  }
  std::string text =
      "declare void @cldyno_access(i32, i64)\ndeclare void @cldyno_count(i32, i1 zeroext)\n";
  text += image_declarations;
  const std::map<std::string, std::string> changes{{" spir_kernel ", " "},
                                                   {" spir_func ", " "},
                                                   {" dso_local ", " "},
                                                   {"@printf(", "@cldyno_printf("}};
  for (std::string line : lines_of(module.text())) {
    if (line.starts_with("target ") || line.starts_with("source_filename")) continue;
    for (const auto& [from, to] : changes) {
      if (const auto at = line.find(from); at != std::string::npos)
        line.replace(at, from.size(), to);
    }
    text += with_image_function_defined(line) + "\n";
  }
  return text;
}

}  // namespace cldyno
