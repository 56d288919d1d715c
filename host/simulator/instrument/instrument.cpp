#include "simulator/instrument/instrument.hpp"

#include <numeric>
#include <set>

#include "simulator/instrument/image_functions.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {
namespace {

// A FlowGraph finds a function's loops. The search is depth-first: an edge to a block that is still
// being visited closes a loop.
class FlowGraph {
 public:
  struct BackEdge {
    std::size_t from, header;
    bool if_true;
  };

  explicit FlowGraph(const std::vector<LlvmBlock>& blocks)
      : blocks_(blocks),
        predecessors_(blocks.size()),
        seen_(blocks.size()),
        finished_(blocks.size()) {
    visit(0);
  }

  // Returns a rank for each block. A warp that always takes the lowest rank finishes a loop before
  // it goes on, and both sides of a branch before their join, so its work-items meet again.
  [[nodiscard]] std::vector<std::uint32_t> ranks() const {
    std::map<std::size_t, std::set<std::size_t>> loops;  // their blocks, by their headers
    for (const BackEdge& edge : back_edges) {
      loops[edge.header].insert(edge.header);
      add_with_predecessors(edge.from, loops[edge.header]);
    }
    std::vector<int> depths(blocks_.size());
    for (const auto& [header, body] : loops) {
      for (const std::size_t block : body) ++depths[block];
    }
    std::vector<std::size_t> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](std::size_t block) {
      return std::pair(depths[block], finished_[block]);
    });
    std::vector<std::uint32_t> ranks(blocks_.size());
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
    return ranks;
  }

  std::vector<BackEdge> back_edges;

 private:
  void visit(std::size_t from) {
    seen_[from] = true;
    for (const std::size_t& to : blocks_[from].successors) {
      predecessors_[to].push_back(from);
      if (!seen_[to]) visit(to);
      if (finished_[to] == 0)
        back_edges.push_back({from, to, &to == blocks_[from].successors.data()});
    }
    finished_[from] = ++count_;
  }

  void add_with_predecessors(std::size_t block, std::set<std::size_t>& body) const {
    if (!body.insert(block).second) return;
    for (const std::size_t before : predecessors_[block]) add_with_predecessors(before, body);
  }

  const std::vector<LlvmBlock>& blocks_;
  std::vector<std::vector<std::size_t>> predecessors_;
  std::vector<bool> seen_;
  std::vector<int> finished_;  // each block's place in a depth-first postorder, from 1
  int count_ = 0;
};

class FunctionRewriter {
 public:
  FunctionRewriter(const LlvmModule& module, const LlvmFunction& function, const Builtins& builtins,
                   Instruments& instruments)
      : module_(module),
        blocks_(module.blocks_of(function)),
        makers_(makers_in(blocks_)),
        builtins_(builtins),
        made_(instruments),
        first_counter_(instruments.counters.size()),
        before_end_(blocks_.size()) {}

  void rewrite(std::vector<LlvmEdit>& edits) {
    made_.counters.resize(first_counter_ + blocks_.size());
    find_index_work();
    const FlowGraph graph(blocks_);
    for (const FlowGraph::BackEdge& edge : graph.back_edges) add_back_edge(edge);
    const auto ranks = graph.ranks();
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      CountedBlock& block = made_.counters[first_counter_ + i];
      block.rank = ranks[i];
      for (const LlvmInstruction& instruction : blocks_[i].instructions) {
        locate(instruction.location, place_);
        add_instructions(count_work(instruction, block.operations), block);
        std::string reports = report_pixels(instruction) + report_meeting(instruction);
        for (const LlvmAccess& access : accesses_of(instruction)) {
          if (is_private(access)) ++block.operations.private_accesses;
          reports.insert(0, report_access(access));
        }
        if (!reports.empty()) edits.push_back(instruction.before(reports));
      }
      block.branch = place_;
      edits.push_back(blocks_[i].instructions.back().before(before_end_[i] +
                                                            counting(first_counter_ + i, "false")));
    }
  }

 private:
  [[nodiscard]] AddressSpace space_of(const LlvmAccess& access) const {
    return space_behind(module_, makers_, access.pointer);
  }
  [[nodiscard]] bool is_private(const LlvmAccess& access) const {
    return space_of(access) == AddressSpace::private_memory;
  }

  void locate(std::string_view node, Site& site) const {
    if (const auto place = source_line(module_, node)) site = {place->file, place->line};
  }

  static std::string counting(std::size_t counter, std::string_view plus_one) {
    return fmt::format("  call void @cldyno_count(i32 {}, i1 zeroext {})\n", counter, plus_one);
  }

  // Finds every instruction that an address is computed from, going back as far as the loads.
  void find_index_work() {
    std::vector<std::string_view> open;
    for (const LlvmBlock& block : blocks_) {
      for (const LlvmInstruction& instruction : block.instructions) {
        for (const LlvmAccess& access : accesses_of(instruction)) {
          if (!is_private(access)) open.push_back(access.pointer.value);
        }
      }
    }
    while (!open.empty()) {
      const auto maker = makers_.find(open.back());
      open.pop_back();
      if (maker != makers_.end() && maker->second->opcode != Opcode::load &&
          index_work_.insert(maker->first).second)
        append(open, maker->second->names);
    }
  }

  void add_back_edge(const FlowGraph::BackEdge& edge) {
    const LlvmInstruction& end = blocks_[edge.from].instructions.back();
    if (end.opcode != Opcode::branch) return;
    const auto [known, is_new] = loop_of_.emplace(edge.header, made_.loops.size());
    if (is_new) made_.loops.push_back({{}, first_counter_ + edge.header, {}});
    CountedLoop& loop = made_.loops[known->second];
    if (is_new) locate(end.location, loop.place);
    locate(end.loop, loop.place);
    if (end.operands.size() == 1) return loop.back_edges.push_back(first_counter_ + edge.from);
    loop.tests_first = false;
    const std::size_t pair = made_.counters.size();
    made_.counters.resize(pair + 2);
    before_end_[edge.from] += counting(pair, end.operands[0].value);
    loop.back_edges.push_back(edge.if_true ? pair + 1 : pair);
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
  double count_work(const LlvmInstruction& instruction, Operations& work) {
    const bool fused = is_multiply_add(instruction);
    Builtin done;
    if (const auto builtin = builtins_.by_symbol.find(instruction.callee);
        builtin != builtins_.by_symbol.end()) {
      done = builtin->second;
    } else if (fused || instruction.opcode == Opcode::real_arithmetic) {
      const LlvmType& type = instruction.operands[0].type;
      done = {static_cast<double>(type.lanes * (fused ? 2 : 1)), type.bytes == 8 * type.lanes};
    }
    work.flops += done.flops;
    work.double_flops += done.is_double ? done.flops : 0;
    work.float_instructions += done.flops > 0 ? 1 : 0;
    work.barriers += done.is_barrier ? 1 : 0;
    if (done.flops > 0) return fused ? done.flops / 2 : done.flops;
    switch (instruction.opcode) {
      case Opcode::integer_arithmetic:
      case Opcode::integer_division: return count_integer_work(instruction, work);
      case Opcode::integer_comparison:
      case Opcode::real_comparison:
      case Opcode::multiway_branch:
      case Opcode::load:
      case Opcode::store:
      case Opcode::atomic: return 1;
      default: return done.is_barrier ? 1 : 0;
    }
  }

  double count_integer_work(const LlvmInstruction& instruction, Operations& work) const {
    const bool for_address = index_work_.contains(instruction.result);
    ++(for_address ? work.index_operations : work.integer_operations);
    // A division by a constant compiles to a multiplication, so it is not counted.
    const bool is_slow =
        instruction.opcode == Opcode::integer_division && instruction.operands[1].is_computed();
    if (for_address && is_slow) ++work.index_divisions;
    return static_cast<double>(instruction.operands[0].type.lanes) *
           (is_slow ? division_instructions : 1);
  }

  // These add the sites, and return the code that reports them.
  std::string report_access(const LlvmAccess& access) {
    if (is_private(access) || access.bytes == 0) return {};
    const LlvmOperand& pointer = access.pointer;
    Site site{place_.file, place_.line, access.kind, MemorySpace::global, access.bytes};
    if (space_of(access) == AddressSpace::constant) site.space = MemorySpace::constant;
    if (space_of(access) == AddressSpace::local) site.space = MemorySpace::local;
    add_site(site);
    return fmt::format(
        "  %cldyno.{0} = ptrtoint {1} {2} to i64\n  call void @cldyno_access(i32 {0}, i64 "
        "%cldyno.{0})\n",
        made_.sites.size() - 1, pointer.type.text, pointer.value);
  }

  std::string report_pixels(const LlvmInstruction& instruction) {
    const auto kind = image_access(instruction.callee);
    if (!kind) return {};
    const std::size_t first = made_.sites.size();
    for (std::size_t i = 0; i < sites_per_image_call; ++i)
      add_site({place_.file, place_.line, *kind, MemorySpace::global, std::int64_t{1} << i, true});
    return fmt::format("  call void @cldyno_site(i32 {})\n", first);
  }

  // Work-items meet only those at the same call.
  std::string report_meeting(const LlvmInstruction& instruction) {
    const auto builtin = builtins_.by_symbol.find(instruction.callee);
    if (builtin == builtins_.by_symbol.end() || !builtin->second.meets) return {};
    return fmt::format("  call void @cldyno_site(i32 {})\n", made_.meetings++);
  }

  void add_site(const Site& site) {
    if (made_.sites.size() == Event::max_sites)
      fail(Exit::device, "it has over {} loads and stores", Event::max_sites);
    made_.sites.push_back(site);
  }

  const LlvmModule& module_;
  std::vector<LlvmBlock> blocks_;
  LlvmMakers makers_;
  const Builtins& builtins_;
  Instruments& made_;
  std::size_t first_counter_;
  std::vector<std::string> before_end_;
  std::set<std::string_view> index_work_;
  std::map<std::size_t, std::size_t> loop_of_;  // by its header
  Site place_;
};

}  // namespace

std::string instrument(const LlvmModule& module, const Builtins& builtins,
                       Instruments& instruments) {
  std::vector<LlvmEdit> edits;
  for (const LlvmFunction& function : module.functions) {
    if (!function.body.empty() && !builtins.by_symbol.contains(function.name))
      FunctionRewriter(module, function, builtins, instruments).rewrite(edits);
  }
  return module.edited(edits) +
         "declare void @cldyno_access(i32, i64)\ndeclare void @cldyno_count(i32, i1 zeroext)\n"
         "declare void @cldyno_site(i32)\n";
}

}  // namespace cldyno
