#include "toolchain/llvm/llvm_questions.hpp"

#include <array>

#include "source/type_probe.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::int64_t number_or_zero(const LlvmOperand& operand) {
  return whole_number(operand.value).value_or(0);
}

Entry entry_of(const LlvmModule& module, const LlvmFunction& kernel) {
  using Space = Parameter::Space;
  constexpr std::array spaces{Space::value, Space::global, Space::constant, Space::local};
  const auto names = module.attached(kernel, "!kernel_arg_name");
  const auto column = [&](std::string_view kind) {
    auto values = module.attached(kernel, kind);
    if (values.size() < names.size())
      fail(Exit::build, "clang has not described the parameters of {}", kernel.name);
    return values;
  };
  const auto types = column("!kernel_arg_type");
  const auto numbers = column("!kernel_arg_addr_space");
  const auto qualifiers = column("!kernel_arg_type_qual");
  const auto accesses = column("!kernel_arg_access_qual");
  Entry entry;
  entry.name = kernel.name;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Parameter& parameter = entry.parameters.emplace_back(declared_parameter(
        names[i].unquoted(),
        (mentions(qualifiers[i].value, "pipe") ? "pipe " : "") + types[i].unquoted(),
        spaces[static_cast<std::size_t>(number_or_zero(numbers[i])) % spaces.size()],
        mentions(qualifiers[i].value, "const")));
    if (!parameter.is_image()) continue;
    parameter.read_only = accesses[i].unquoted() == "read_only";
    parameter.write_only = accesses[i].unquoted() == "write_only";
  }
  for (const LlvmOperand& size : module.attached(kernel, "!reqd_work_group_size"))
    entry.required_local.push_back(number_or_zero(size));
  return entry;
}

// Replaces each stretch that starts with `first` and ends with `last`, except in quoted strings.
std::string with_stretches_replaced(std::string_view text, std::string_view first, char last,
                                    std::string_view replacement) {
  std::string made;
  std::size_t done = 0;
  for (auto at = text.find(first); at != std::string_view::npos;
       at = text.find(first, std::max(at + 1, done))) {
    const std::size_t line = std::min(at, text.rfind('\n', at) + 1);
    if (std::ranges::count(text.substr(line, at - line), '"') % 2 != 0) continue;
    made.append(text.substr(done, at - done)).append(replacement);
    done = std::min(text.find(last, at + first.size() - 1), text.size() - 1) + 1;
  }
  return made.append(text.substr(done));
}

}  // namespace

Signature signature_of(const LlvmModule& module) {
  Signature signature;
  for (const LlvmFunction& function : module.functions) {
    if (function.is_kernel && !function.body.empty())
      signature.push_back(entry_of(module, function));
  }
  return signature;
}

std::vector<std::string> functions_reached(const LlvmModule& module, const std::string& entry) {
  std::vector<std::string> reached{entry};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const LlvmFunction* function = find_named(module.functions, reached[i]);
    if (function == nullptr || function->body.empty()) continue;
    for (const LlvmBlock& block : module.blocks_of(*function)) {
      for (const LlvmInstruction& instruction : block.instructions) {
        if (!contains(reached, instruction.callee)) reached.push_back(instruction.callee);
      }
    }
  }
  return reached;
}

std::set<std::string> functions_leading_to(const LlvmModule& module,
                                           const std::set<std::string>& callees) {
  if (callees.empty()) return {};
  std::multimap<std::string, std::string> callers_of;
  for (const LlvmFunction& function : module.functions) {
    for (const LlvmBlock& block : module.blocks_of(function)) {
      for (const LlvmInstruction& instruction : block.instructions) {
        if (!instruction.callee.empty()) callers_of.emplace(instruction.callee, function.name);
      }
    }
  }
  std::set<std::string> callers;
  for (std::vector<std::string> open(callees.begin(), callees.end()); !open.empty();) {
    const auto [first, end] = callers_of.equal_range(open.back());
    open.pop_back();
    for (auto call = first; call != end; ++call) {
      if (callers.insert(call->second).second) open.push_back(call->second);
    }
  }
  return callers;
}

std::vector<std::string> writable_globals(const LlvmModule& module) {
  std::vector<std::string> names;
  for (const LlvmGlobal& global : module.globals) {
    if (global.space == AddressSpace::global && !mentions(global.content.keywords, "constant"))
      names.push_back(global.name);
  }
  return names;
}

std::int64_t local_bytes_of(const LlvmModule& module, const std::string& entry) {
  const auto reached = functions_reached(module, entry);
  std::int64_t bytes = 0;
  for (const LlvmGlobal& global : module.globals) {
    // A variable is named KERNEL.NAME. Since clang 21, a kernel's body is a function of its own.
    const std::string owner = global.name.substr(0, global.name.find('.'));
    if (global.space == AddressSpace::local &&
        (contains(reached, owner) || contains(reached, "__clang_ocl_kern_imp_" + owner)))
      bytes = aligned_size(bytes, global.alignment) + global.content.type.padded_bytes();
  }
  return bytes;
}

std::vector<std::uint64_t> array_values(const LlvmModule& module, const std::string& name) {
  std::vector<std::uint64_t> values;
  const LlvmGlobal* array = find_named(module.globals, name);
  for (const LlvmOperand& each : module.elements_of(array != nullptr ? array->content.value : ""))
    values.push_back(static_cast<std::uint64_t>(number_or_zero(each)));
  return values;
}

std::optional<SourceLine> source_line(const LlvmModule& module, std::string_view node) {
  // A loop's node lists itself, then where the loop starts.
  if (module.field(node, "line:").value.empty()) {
    const auto items = module.elements_of(node);
    node = items.size() > 1 ? items[1].value : "";
  }
  // Code that the optimiser has merged is on line 0, and takes the line of its call. The count only
  // ends a cycle in malformed text.
  for (int calls = 0; calls < 1000 && !node.empty(); ++calls) {
    if (const std::int64_t line = number_or_zero(module.field(node, "line:"))) {
      const LlvmOperand file = module.field(module.field(node, "scope:").value, "file:");
      return SourceLine{module.field(file.value, "filename:").unquoted(), line};
    }
    node = module.field(node, "inlinedAt:").value;
  }
  return std::nullopt;
}

std::vector<LlvmAccess> accesses_of(const LlvmInstruction& instruction) {
  const auto& operands = instruction.operands;
  const AccessKind store =
      instruction.nontemporal ? AccessKind::streaming_store : AccessKind::store;
  switch (instruction.opcode) {
    case Opcode::load: return {{operands[1], AccessKind::load, operands[0].type.bytes}};
    case Opcode::store: return {{operands[1], store, operands[0].type.bytes}};
    case Opcode::atomic: return {{operands[0], AccessKind::atomic, operands[1].type.bytes}};
    default: break;
  }
  // These calls copy or fill structs.
  if (!instruction.callee.starts_with("llvm.mem") || operands.size() < 3) return {};
  const LlvmAccess target{operands[0], AccessKind::store, number_or_zero(operands[2])};
  if (instruction.callee.starts_with("llvm.memset")) return {target};
  return {{operands[1], AccessKind::load, target.bytes}, target};
}

bool is_multiply_add(const LlvmInstruction& instruction) {
  return instruction.callee.starts_with("llvm.fmuladd") ||
         instruction.callee.starts_with("llvm.fma.");
}

LlvmMakers makers_in(const std::vector<LlvmBlock>& blocks) {
  LlvmMakers makers;
  for (const LlvmBlock& block : blocks) {
    for (const LlvmInstruction& instruction : block.instructions) {
      if (!instruction.result.empty()) makers[instruction.result] = &instruction;
    }
  }
  return makers;
}

AddressSpace space_behind(const LlvmModule& module, const LlvmMakers& makers,
                          const LlvmOperand& pointer) {
  if (pointer.type.space != AddressSpace::generic) return pointer.type.space;
  std::vector<std::string_view> open{pointer.value};
  for (std::size_t i = 0; i < open.size(); ++i) {
    for (const LlvmGlobal& global : module.globals) {
      if (mentions(open[i], global.symbol)) return global.space;
    }
    const auto found = makers.find(open[i]);
    if (found == makers.end()) continue;
    const LlvmInstruction& maker = *found->second;
    if (maker.opcode == Opcode::load || maker.opcode == Opcode::call) continue;
    if (maker.word == "addrspacecast") return maker.operands[0].type.space;
    for (const std::string_view name : maker.names) {
      if (!contains(open, name)) open.push_back(name);
    }
  }
  return AddressSpace::global;
}

bool is_intrinsic(std::string_view function) { return function.starts_with("llvm."); }

bool has_constructors(const LlvmModule& module) {
  return find_named(module.globals, "llvm.global_ctors") != nullptr;
}

std::string with_only(const LlvmModule& module, const std::set<std::string>& functions) {
  std::vector<LlvmEdit> edits;
  for (const LlvmFunction& function : module.functions) {
    if (!functions.contains(function.name))
      edits.push_back(
          {{function.heading.data(), function.heading.size() + function.body.size()}, ""});
  }
  // These arrays list functions, such as those with the attribute `used`.
  for (const LlvmGlobal& global : module.globals) {
    if (is_intrinsic(global.name)) edits.push_back({global.symbol, ";"});
  }
  return module.edited(edits);
}

std::int64_t required_sub_group(const LlvmModule& module, const LlvmFunction& kernel) {
  const auto sizes = module.attached(kernel, "!intel_reqd_sub_group_size");
  return sizes.empty() ? 0 : number_or_zero(sizes.front());
}

std::string without_struct_copies(std::string_view text) {
  return with_stretches_replaced(text, " byval(", ')', "");
}

std::string llvm_for_host(std::string text, const std::string& printf_name) {
  for (const char* keyword : {" spir_kernel ", " spir_func ", " dso_local "})
    text = with_stretches_replaced(text, keyword, ' ', " ");
  // C's `inline` gives a body only for inlining.
  text = with_stretches_replaced(text, " available_externally ", ' ', " internal ");
  for (const char* line : {"\ntarget ", "\nsource_filename "})
    text = with_stretches_replaced(text, line, ' ', "\n; ");
  // A recent clang has types of its own for images, samplers and events, which no CPU has.
  text = with_stretches_replaced(text, "target(\"spirv.", ')', "ptr addrspace(1)");
  return with_stretches_replaced(text, "@printf(", '(', "@" + printf_name + "(");
}

}  // namespace cldyno
