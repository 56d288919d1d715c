#include "toolchain/llvm/llvm_memory.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

const LlvmInstruction* maker_of(std::string_view name, const LlvmMakers& makers) {
  const auto found = makers.find(name);
  return found == makers.end() ? nullptr : found->second;
}

// With typed pointers, a scope's marker takes its variable through a cast.
std::string_view marked_variable(const LlvmInstruction& marker, const LlvmMakers& makers) {
  const std::string_view name = marker.operands.back().value;
  const LlvmInstruction* maker = maker_of(name, makers);
  return maker != nullptr && maker->opcode == Opcode::pointer_cast ? maker->operands[0].value
                                                                   : name;
}

// Returns the variable that the instruction loads or stores whole, or nothing.
std::string_view whole_variable(const LlvmInstruction& instruction, const LlvmMakers& makers) {
  if (instruction.opcode != Opcode::load && instruction.opcode != Opcode::store) return {};
  const LlvmInstruction* maker = maker_of(instruction.operands[1].value, makers);
  const bool is_whole = maker != nullptr && maker->opcode == Opcode::allocate &&
                        maker->operands[0].type.text == instruction.operands[0].type.text;
  return is_whole ? maker->result : "";
}

using Names = std::set<std::string_view>;

// Removes the variables whose addresses are used for anything but whole loads and stores.
void remove_escaping(const std::vector<LlvmBlock>& blocks, const LlvmMakers& makers, Names& plain) {
  Names for_markers;
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions) {
      if (instruction.callee.starts_with("llvm.lifetime") &&
          !plain.contains(instruction.operands.back().value))
        for_markers.insert(instruction.operands.back().value);
    }
  }
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions) {
      if (is_hint(instruction) || for_markers.contains(instruction.result)) continue;
      const std::string_view accessed = whole_variable(instruction, makers);
      for (const std::string_view name : instruction.names) {
        if (name != accessed || name.data() != instruction.operands[1].value.data())
          plain.erase(name);
      }
    }
  }
}

// Takes the variables that may be unset through a block. One that is loaded then is not plain.
Names unset_after(const LlvmBlock& block, const LlvmMakers& makers, Names unset, Names& plain) {
  for (const LlvmInstruction& instruction : block.instructions) {
    if (const auto fresh = scope_started(instruction, makers); plain.contains(fresh))
      unset.insert(fresh);
    if (instruction.callee.starts_with("llvm.lifetime.end"))
      unset.erase(marked_variable(instruction, makers));
    const std::string_view accessed = whole_variable(instruction, makers);
    if (unset.erase(accessed) != 0 && instruction.opcode == Opcode::load) plain.erase(accessed);
  }
  return unset;
}

// Returns -1 for a lane that is not a constant.
std::vector<std::int64_t> lanes_named(const LlvmModule& module,
                                      const LlvmInstruction& instruction) {
  const LlvmOperand& last = instruction.operands.back();
  return transformed(
      instruction.opcode == Opcode::shuffle ? module.elements_of(last.value) : std::vector{last},
      [](const LlvmOperand& lane) { return whole_number(lane.value).value_or(-1); });
}

// These two return nothing for any other instruction. A vector of 3 is loaded as one of 4, and then
// narrowed by a shuffle that clang names.
std::vector<std::int64_t> picked_lanes(const LlvmModule& module, const LlvmInstruction& pick) {
  if (pick.word != "extractelement" &&
      (pick.opcode != Opcode::shuffle || pick.result.starts_with("%extractVec")))
    return {};
  const auto lanes = lanes_named(module, pick);
  const std::int64_t count = pick.operands[0].type.lanes;
  const auto is_own = [&](std::int64_t lane) { return lane >= 0 && lane < count; };
  return std::ssize(lanes) < count && std::ranges::all_of(lanes, is_own)
             ? lanes
             : std::vector<std::int64_t>();
}

std::vector<std::int64_t> changed_lanes(const LlvmModule& module, const LlvmInstruction& change) {
  if (change.word != "insertelement" && change.opcode != Opcode::shuffle) return {};
  const auto named = lanes_named(module, change);
  if (change.opcode != Opcode::shuffle)
    return named.front() < 0 ? std::vector<std::int64_t>() : named;
  std::vector<std::int64_t> lanes;
  for (std::int64_t lane = 0; lane < std::ssize(named); ++lane) {
    const std::int64_t from = named[static_cast<std::size_t>(lane)];
    if (from != lane && from < std::ssize(named)) return {};
    if (from != lane) lanes.push_back(lane);
  }
  return lanes;
}

void add_lanes(const LlvmModule& module, const LlvmInstruction& instruction,
               const LlvmMakers& makers, const std::map<std::string_view, int>& uses,
               AccessedLanes& accessed) {
  const bool stores = instruction.opcode == Opcode::store;
  const LlvmInstruction* user =
      stores ? maker_of(instruction.operands[0].value, makers) : &instruction;
  if (user == nullptr || user->operands.size() < 2) return;
  const LlvmInstruction* load = maker_of(user->operands[0].value, makers);
  if (load == nullptr || load->opcode != Opcode::load || uses.at(load->result) != 1) return;
  const auto lanes = stores ? changed_lanes(module, *user) : picked_lanes(module, *user);
  if (lanes.empty()) return;
  if (!stores) {
    accessed[load] = lanes;
  } else if (load->operands[1].value == instruction.operands[1].value &&
             load->location == instruction.location) {
    accessed[&instruction] = lanes;
    accessed[load] = {};
  }
}

}  // namespace

std::set<std::string_view> plain_variables(const std::vector<LlvmBlock>& blocks,
                                           const LlvmMakers& makers) {
  Names plain;
  for (const auto& [name, maker] : makers) {
    if (maker->opcode == Opcode::allocate) plain.insert(name);
  }
  remove_escaping(blocks, makers, plain);
  std::map<std::size_t, Names> unset_before{{0, plain}};
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions)
      unset_before[0].erase(scope_started(instruction, makers));
  }
  for (std::set<std::size_t> open{0}; !open.empty();) {
    const std::size_t at = open.extract(open.begin()).value();
    const Names unset = unset_after(blocks[at], makers, unset_before[at], plain);
    for (const std::size_t next : blocks[at].successors) {
      const auto [known, is_new] = unset_before.try_emplace(next);
      const std::size_t count = known->second.size();
      known->second.insert(unset.begin(), unset.end());
      if (is_new || known->second.size() != count) open.insert(next);
    }
  }
  return plain;
}

bool is_hint(const LlvmInstruction& instruction) {
  return instruction.callee.starts_with("llvm.lifetime") || instruction.callee == "llvm.assume";
}

std::string_view scope_started(const LlvmInstruction& instruction, const LlvmMakers& makers) {
  return instruction.callee.starts_with("llvm.lifetime.start")
             ? marked_variable(instruction, makers)
             : "";
}

std::vector<Subscript> inner_subscripts(const LlvmOperand& pointer, const LlvmMakers& makers) {
  std::vector<Subscript> subscripts;
  // Typed pointers have a cast where opaque ones have nothing.
  const auto uncast = [&](const LlvmOperand& operand) {
    const LlvmInstruction* maker = maker_of(operand.value, makers);
    while (maker != nullptr && maker->word == "bitcast")
      maker = maker_of(maker->operands[0].value, makers);
    return maker;
  };
  for (const LlvmInstruction* step = uncast(pointer);
       step != nullptr && step->word == "getelementptr" && step->operands.size() == 4;) {
    const auto& extents = step->operands[0].type.extents;
    const LlvmOperand& index = step->operands[3];
    step = uncast(step->operands[1]);
    // A struct may end with an array of one element, which stands for any number.
    if (!extents.empty() && extents.front() > 1 &&
        (step == nullptr || step->opcode != Opcode::allocate))
      subscripts.push_back({index, extents.front()});
  }
  return subscripts;
}

AccessedLanes accessed_lanes(const LlvmModule& module, const std::vector<LlvmBlock>& blocks,
                             const LlvmMakers& makers) {
  std::map<std::string_view, int> uses;
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions) {
      for (const std::string_view name : instruction.names) ++uses[name];
    }
  }
  AccessedLanes accessed;
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions)
      add_lanes(module, instruction, makers, uses, accessed);
  }
  return accessed;
}

std::vector<ByteRange> copied_fields(const LlvmModule& module, const LlvmInstruction& copy) {
  std::vector<ByteRange> ranges;
  if (copy.fields.empty()) return ranges;
  const auto items = module.elements_of(copy.fields);
  for (std::size_t i = 0; i + 2 < items.size(); i += 3)
    ranges.push_back(
        {whole_number(items[i].value).value_or(0), whole_number(items[i + 1].value).value_or(0)});
  return ranges;
}

Atomicity atomicity_of(const LlvmInstruction& instruction) {
  if (instruction.word == "cmpxchg") return Atomicity::compare_and_swap;
  if (instruction.operands.empty()) return Atomicity::none;
  const auto keywords = words_of(instruction.operands[0].keywords);
  if (instruction.opcode == Opcode::atomic)
    return mentions("add sub xor fadd fsub", keywords.back()) ? Atomicity::update
                                                              : Atomicity::seeded_update;
  if (!contains(keywords, "atomic")) return Atomicity::none;
  return instruction.opcode == Opcode::load ? Atomicity::load : Atomicity::update;
}

bool is_volatile_load(const LlvmInstruction& instruction) {
  return instruction.opcode == Opcode::load &&
         mentions(instruction.operands[0].keywords, "volatile");
}

bool is_fill(const LlvmInstruction& instruction) {
  return instruction.callee.starts_with("llvm.memset");
}

bool is_inline_assembly(const LlvmInstruction& instruction) {
  return instruction.opcode == Opcode::call &&
         instruction.text.find(" asm ") != std::string_view::npos;
}

std::optional<LlvmEdit> defined_last_lane(const LlvmModule& module,
                                          const LlvmInstruction& shuffle) {
  if (shuffle.opcode != Opcode::shuffle || shuffle.operands[0].type.lanes != 3) return std::nullopt;
  const auto mask = module.elements_of(shuffle.operands[2].value);
  if (mask.size() != 4 || whole_number(mask[3].value)) return std::nullopt;
  return LlvmEdit{mask[3].value, "2"};
}

std::string pointer_type(const LlvmType& type, AddressSpace space) {
  // A pointer to a pointer is opaque too.
  const bool is_opaque = type.kind == LlvmType::Kind::pointer && !type.text.ends_with('*');
  return fmt::format("{} addrspace({})*", is_opaque ? "i8" : type.text, static_cast<int>(space));
}

std::string pointer_constant(std::uint64_t address, const LlvmType& type, AddressSpace space) {
  return fmt::format("inttoptr (i64 {} to {})", static_cast<std::int64_t>(address),
                     pointer_type(type, space));
}

}  // namespace cldyno
