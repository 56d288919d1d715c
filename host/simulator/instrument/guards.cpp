#include "simulator/instrument/guards.hpp"

#include <regex>

#include "simulator/instrument/calling.hpp"
#include "simulator/instrument/image_functions.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchain/llvm/llvm_memory.hpp"

namespace cldyno {
namespace {

// simulator/checker/group_checker.hpp describes the declared functions.
constexpr const char* guard_declarations = R"(
declare i64 @cldyno_load(i32, i64, i64, i64) nonlazybind
declare void @cldyno_store(i32, i64, i64, i64, i64) nonlazybind
declare i64 @cldyno_atomic(i32, i64, i64, i32, i64) nonlazybind
declare void @cldyno_copy(i32, i64, i64, i64)
declare void @cldyno_fill(i32, i64, i32, i64)
declare void @cldyno_subscript(i32, i64, i64, i64)
declare void @cldyno_declare(i64)
declare void @cldyno_pass(i32, i64, i64)
declare void @cldyno_path(i64)
declare void @cldyno_loop()
declare void @cldyno_site(i32) nonlazybind
define internal void @cldyno.subscript(i32 %site, i64 %pointer, i64 %index, i64 %length) alwaysinline {
  %fits = icmp ult i64 %index, %length
  br i1 %fits, label %end, label %tell
tell:
  call void @cldyno_subscript(i32 %site, i64 %pointer, i64 %index, i64 %length)
  br label %end
end:
  ret void
}
define internal void @cldyno.loop(i8* %rounds) alwaysinline {
  %before = load i8, i8* %rounds
  %after = add i8 %before, 4
  store i8 %after, i8* %rounds
  %is_due = icmp eq i8 %after, 0
  br i1 %is_due, label %tell, label %end
tell:
  call void @cldyno_loop()
  br label %end
end:
  ret void
}
)";

// clang names a function's static variable KERNEL.NAME, or mangles it in C++. It adds a suffix to a
// parameter's copy.
std::string variable_name(const std::string& symbol, bool is_static) {
  const std::string name = demangled(symbol);
  if (!is_static) return name.substr(0, name.find('.'));
  const auto parts = split_list(std::regex_replace(name, std::regex("::|\\."), ","));
  return parts[parts.size() - (parts.size() > 1 && whole_number(parts.back()) ? 2 : 1)];
}

// Returns the address of the new variable.
std::uint64_t add_variable(GuardedCode& code, std::string name, const LlvmType& type,
                           AddressSpace space, bool read_only = false) {
  if (code.variables.size() == TaggedPointer::most_arrays)
    fail(Exit::device, "it has over {} variables", TaggedPointer::most_arrays);
  code.variables.push_back({std::move(name), space, type.padded_bytes(), type.extents, read_only});
  return TaggedPointer::to(code.variables.size());
}

// Returns the text with a constant in place of each program-scope or local variable's address.
std::string with_globals_tagged(const LlvmModule& module, GuardedCode& code) {
  std::map<std::string_view, std::string> constants;
  std::vector<std::string> initial;
  for (const LlvmGlobal& global : module.globals) {
    const LlvmType& type = global.content.type;
    // clang puts some initialisers of private variables in no address space.
    const AddressSpace space =
        global.space == AddressSpace::private_memory ? AddressSpace::constant : global.space;
    const auto address = add_variable(code, variable_name(global.name, true), type, space,
                                      mentions(global.content.keywords, "constant"));
    constants[global.symbol] = pointer_constant(address, type, global.space);
    initial.push_back(fmt::format("i64 ptrtoint ({} {} to i64)", pointer_type(type, global.space),
                                  global.symbol));
  }
  std::vector<LlvmEdit> edits;
  const auto replace = [&](const std::vector<std::string_view>& names) {
    for (const std::string_view name : names) {
      if (constants.contains(name)) edits.push_back({name, constants.at(name)});
    }
  };
  for (const LlvmGlobal& global : module.globals) replace(global.names);
  for (const LlvmFunction& function : module.functions) {
    for (const LlvmBlock& block : module.blocks_of(function)) {
      for (const LlvmInstruction& instruction : block.instructions) replace(instruction.names);
    }
  }
  return module.edited(edits) + fmt::format("@{} = constant [{} x i64] [{}]\n",
                                            initial_values_symbol, initial.size(), join(initial));
}

// Without `code` the function is a built-in one, whose own variables need no guards.
class FunctionGuard {
 public:
  FunctionGuard(const LlvmModule& module, const LlvmFunction& function, GuardedCode* code,
                const std::set<std::string>& meeting_functions, std::vector<LlvmEdit>& edits)
      : module_(module),
        function_(function),
        blocks_(module.blocks_of(function)),
        makers_(makers_in(blocks_)),
        code_(code),
        meeting_functions_(meeting_functions),
        edits_(edits) {
    if (code == nullptr) return;
    plain_ = plain_variables(blocks_, makers_);
    lanes_ = accessed_lanes(module, blocks_, makers_);
  }

  void rewrite(const Builtins& builtins) {
    const std::size_t start = edits_.size();
    edits_.push_back(blocks_.front().instructions.front().before(""));
    std::string prologue = code_ != nullptr ? copy_structs() : "";
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      for (const LlvmInstruction& instruction : blocks_[i].instructions) {
        const std::size_t place = edits_.size();
        edits_.push_back(instruction.before(""));
        if (code_ != nullptr) guard_own(instruction, builtins);
        guard_accesses(instruction);
        edits_[place].code = std::exchange(lines_, "");
      }
      // Every loop has a branch that goes back in the text.
      if (code_ != nullptr &&
          std::ranges::any_of(blocks_[i].successors, [&](std::size_t next) { return next <= i; }))
        edits_.push_back(blocks_[i].instructions.back().before(
            "  call void @cldyno.loop(i8* %cldyno.rounds)\n"));
    }
    edits_[start].code = fmt::format(
        "  %cldyno.room = alloca [{0} x i8], align 16\n  %cldyno.value = ptrtoint [{0} x i8]* "
        "%cldyno.room to i64\n  %cldyno.rounds = alloca i8\n  store i8 0, i8* %cldyno.rounds\n{1}",
        room_bytes_, prologue);
  }

 private:
  // Adds a line that computes a value before the current instruction, and returns its name.
  std::string computed(const std::string& operation) {
    std::string name = fmt::format("%cldyno.{}", values_++);
    lines_ += fmt::format("  {} = {}\n", name, operation);
    return name;
  }
  template <class... Arguments>
  void add_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    lines_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }
  std::string number_of(const LlvmOperand& operand, const char* wide = "i64") {
    const char* cast = operand.type.kind == LlvmType::Kind::pointer ? "ptrtoint" : "sext";
    if (operand.type.text == wide) return std::string(operand.value);
    return computed(fmt::format("{} {} {} to {}", cast, operand.type.text, operand.value, wide));
  }
  // Puts a value where %cldyno.value points. The fourth lane of a vector of 3 is 0.
  void put(const LlvmOperand& value) {
    const LlvmType& type = value.type;
    room_bytes_ = std::max(room_bytes_, type.padded_bytes());
    const auto write = [&](const LlvmType& as, std::string_view content) {
      const std::string pointer = pointer_type(as, AddressSpace::private_memory);
      const std::string room = computed("inttoptr i64 %cldyno.value to " + pointer);
      add_line("store {} {}, {} {}, align 1", as.text, content, pointer, room);
    };
    const std::string bytes = fmt::format("<{} x i8>", type.padded_bytes());
    if (type.lanes == 3) write({.text = bytes}, "zeroinitializer");
    write(type, value.value);
  }

  // The accesses of a line share a site. Each call has its own, so that barriers can be told apart.
  std::size_t site_of(const LlvmInstruction& instruction, bool shared = true) {
    if (code_ == nullptr) return 0;
    if (const auto line = source_line(module_, instruction.location)) place_ = *line;
    const auto key = std::pair(place_.file, place_.line);
    if (shared && line_sites_.contains(key)) return line_sites_.at(key);
    if (code_->sites.size() == GuardedCode::most_sites)
      fail(Exit::device, "it has over {} lines that access memory", GuardedCode::most_sites);
    if (shared) line_sites_[key] = code_->sites.size();
    code_->sites.push_back(place_);
    return code_->sites.size() - 1;
  }

  // A struct that is passed by value becomes a variable of the function.
  std::string copy_structs() {
    const auto& instructions = blocks_.front().instructions;
    const auto located = std::ranges::find_if_not(
        instructions, [](const LlvmInstruction& each) { return each.location.empty(); });
    const std::size_t site = site_of(located != instructions.end() ? *located : instructions[0]);
    for (LlvmOperand parameter : function_.parameters) {
      const LlvmType type = module_.copied_type(parameter);
      if (type.kind == LlvmType::Kind::none) continue;
      const auto address = static_cast<std::int64_t>(add_variable(
          *code_, variable_name(parameter.unquoted(), false), type, AddressSpace::private_memory));
      add_line("{} = inttoptr i64 {} to {}", parameter.value, address, parameter.type.text);
      const std::string given = fmt::format("%cldyno.{}", values_++);
      edits_.push_back({std::exchange(parameter.value, given), given});
      add_line("call void @cldyno_pass(i32 {}, i64 {}, i64 {})", site, address,
               number_of(parameter));
    }
    return std::exchange(lines_, "");
  }

  void guard_own(const LlvmInstruction& instruction, const Builtins& builtins) {
    if (instruction.opcode == Opcode::allocate && !plain_.contains(instruction.result)) {
      const LlvmType& type = instruction.operands[0].type;
      const auto address = static_cast<std::int64_t>(add_variable(
          *code_, variable_name(LlvmOperand{{}, {}, instruction.result}.unquoted(), false), type,
          AddressSpace::private_memory));
      addresses_[instruction.result] = address;
      add_line("call void @cldyno_declare(i64 {})", address);
      edits_.push_back({instruction.text,
                        fmt::format("  {} = inttoptr i64 {} to {}", instruction.result, address,
                                    pointer_type(type, AddressSpace::private_memory))});
    }
    if (const auto fresh = addresses_.find(scope_started(instruction, makers_));
        fresh != addresses_.end())
      add_line("call void @cldyno_declare(i64 {})", fresh->second);
    if (meeting_functions_.contains(instruction.callee)) {
      const auto site = static_cast<std::int64_t>(site_of(instruction, false));
      const auto mark = [](std::int64_t step) {
        return fmt::format("  call void @cldyno_path(i64 {})\n", step * step * step);
      };
      lines_ += mark(site);
      edits_.push_back(instruction.after(mark(-site)));
    }
    if (is_hint(instruction)) edits_.push_back({instruction.text, ""});
    if (const auto edit = defined_last_lane(module_, instruction)) edits_.push_back(*edit);
    if (instruction.opcode == Opcode::integer_division) guard_divisor(instruction);
    if (const auto builtin = builtins.by_symbol.find(instruction.callee);
        builtin != builtins.by_symbol.end() ? builtin->second.meets || builtin->second.inlined
                                            : is_image_function(instruction.callee)) {
      const bool meets = builtin != builtins.by_symbol.end() && builtin->second.meets;
      add_line("call void @cldyno_site(i32 {})", site_of(instruction, !meets));
    }
  }

  // Dividing by 0, or the lowest integer by -1, gives any value in OpenCL, but ends a process on
  // the host. Such a divisor becomes 1.
  void guard_divisor(const LlvmInstruction& division) {
    const LlvmType& type = division.operands[0].type;
    const std::string_view divisor = division.operands[1].value;
    if (whole_number(divisor).value_or(0) > 0) return;
    const std::string truth = type.lanes == 1 ? "i1" : fmt::format("<{} x i1>", type.lanes);
    const auto of = [&](const char* operation, std::string_view first, std::string_view second) {
      return computed(fmt::format("{} {} {}, {}", operation, type.text, first, second));
    };
    const std::string_view zero = "zeroinitializer";
    const auto one =
        computed(fmt::format("zext {} {} to {}", truth, of("icmp eq", zero, zero), type.text));
    std::string traps = of("icmp eq", divisor, zero);
    if (division.word.starts_with('s')) {
      const std::string doubled = of("shl", division.operands[0].value, one);
      const std::string both = of("or", doubled, of("add", divisor, one));
      traps = computed(fmt::format("or {} {}, {}", truth, traps, of("icmp eq", both, zero)));
    }
    edits_.push_back({divisor, computed(fmt::format("select {0} {1}, {2} {3}, {2} {4}", truth,
                                                    traps, type.text, one, divisor))});
  }

  [[nodiscard]] bool needs_guard(const LlvmOperand& pointer) const {
    return code_ != nullptr ? !plain_.contains(pointer.value)
                            : pointer.type.space == AddressSpace::global;
  }

  // clang lowers a vector's alignment if it can see that the address is in an array of scalars, but
  // the language makes no such exception.
  [[nodiscard]] std::int64_t alignment_of(const LlvmInstruction& access) const {
    const LlvmType& type = access.operands[0].type;
    return code_ != nullptr && !code_->lowers_alignments && type.lanes > 1 ? type.alignment
                                                                           : access.alignment;
  }

  // Returns the pointer as a number.
  std::string checked_pointer(const LlvmOperand& pointer, std::size_t site) {
    std::string address = number_of(pointer);
    for (const auto& [index, length] : inner_subscripts(pointer, makers_)) {
      add_line("call void @cldyno.subscript(i32 {}, i64 {}, i64 {}, i64 {})", site, address,
               number_of(index), length);
    }
    return address;
  }

  void guard_accesses(const LlvmInstruction& instruction) {
    const auto accesses = accesses_of(instruction);
    if (accesses.empty() || !needs_guard(accesses.back().pointer)) return;
    const std::size_t site = site_of(instruction);
    const auto& [pointer, kind, bytes] = accesses.back();
    const std::string address = checked_pointer(pointer, site);
    if (instruction.opcode == Opcode::call) return guard_copy(instruction, site, address);
    if (lanes_.contains(&instruction)) return guard_lanes(instruction, site, address);
    std::string real;
    const bool is_atomic_load = code_ == nullptr && is_volatile_load(instruction);
    if (const Atomicity atomicity = is_atomic_load ? Atomicity::load : atomicity_of(instruction);
        atomicity != Atomicity::none) {
      if (atomicity == Atomicity::compare_and_swap) put(instruction.operands[1]);
      real = computed(
          fmt::format("call i64 @cldyno_atomic(i32 {}, i64 {}, i64 {}, i32 {}, i64 %cldyno.value)",
                      site, address, bytes, static_cast<int>(atomicity)));
    } else if (kind == AccessKind::load) {
      real = computed(fmt::format("call i64 @cldyno_load(i32 {}, i64 {}, i64 {}, i64 {})", site,
                                  address, bytes, alignment_of(instruction)));
    } else {
      put(instruction.operands[0]);
      add_line("call void @cldyno_store(i32 {}, i64 {}, i64 {}, i64 {}, i64 %cldyno.value)", site,
               address, instruction.operands[0].type.padded_bytes(), alignment_of(instruction));
      return edits_.push_back({instruction.text, ""});
    }
    edits_.push_back(
        {pointer.value, computed(fmt::format("inttoptr i64 {} to {}", real, pointer.type.text))});
  }

  // The other lanes may be unset, or belong to another work-item. A vector of 3 has a fourth that
  // goes with the third.
  void guard_lanes(const LlvmInstruction& access, std::size_t site, const std::string& address) {
    const LlvmType& type = access.operands[0].type;
    const std::int64_t bytes = type.bytes / type.lanes;
    const bool loads = access.opcode == Opcode::load;
    const std::string integers = fmt::format("<{} x i{}>", type.lanes, 8 * bytes);
    std::string vector = "zeroinitializer";
    if (!loads) put(access.operands[0]);
    for (const std::int64_t lane : lanes_.at(&access)) {
      const std::string place =
          fmt::format("i32 {}, i64 {}, i64 {}, i64 {}", site,
                      computed(fmt::format("add i64 {}, {}", address, lane * bytes)),
                      !loads && type.lanes == 3 && lane == 2 ? 2 * bytes : bytes,
                      lane == 0 ? alignment_of(access) : 1);
      if (!loads) {
        const std::string from = computed(fmt::format("add i64 %cldyno.value, {}", lane * bytes));
        add_line("call void @cldyno_store({}, i64 {})", place, from);
        continue;
      }
      std::string value = computed(fmt::format("call i64 @cldyno_load({})", place));
      value = computed(fmt::format("inttoptr i64 {} to i{}*", value, 8 * bytes));
      value = computed(fmt::format("load i{0}, i{0}* {1}, align 1", 8 * bytes, value));
      vector = computed(fmt::format("insertelement {} {}, i{} {}, i32 {}", integers, vector,
                                    8 * bytes, value, lane));
    }
    edits_.push_back({access.text, loads ? fmt::format("  {} = bitcast {} {} to {}", access.result,
                                                       integers, vector, type.text)
                                         : ""});
  }

  // A struct's padding is not copied, since it is never initialised.
  void guard_copy(const LlvmInstruction& call, std::size_t site, const std::string& target) {
    edits_.push_back({call.text, ""});
    const std::string bytes = number_of(call.operands[2]);
    if (is_fill(call))
      return add_line("call void @cldyno_fill(i32 {}, i64 {}, i32 {}, i64 {})", site, target,
                      number_of(call.operands[1], "i32"), bytes);
    const std::string source = checked_pointer(call.operands[1], site);
    const auto copy = [&](std::int64_t offset, const std::string& count) {
      const std::string to = computed(fmt::format("add i64 {}, {}", target, offset));
      const std::string from = computed(fmt::format("add i64 {}, {}", source, offset));
      add_line("call void @cldyno_copy(i32 {}, i64 {}, i64 {}, i64 {})", site, to, from, count);
    };
    const auto fields = copied_fields(module_, call);
    if (fields.empty()) copy(0, bytes);
    for (const ByteRange& field : fields) copy(field.offset, std::to_string(field.bytes));
  }

  const LlvmModule& module_;
  const LlvmFunction& function_;
  std::vector<LlvmBlock> blocks_;
  LlvmMakers makers_;
  GuardedCode* code_;
  // These are the program's own that lead to a meeting. A barrier in one is a different barrier for
  // each call, so the calls that a work-item is in add up to its path.
  const std::set<std::string>& meeting_functions_;
  std::vector<LlvmEdit>& edits_;
  std::set<std::string_view> plain_;
  std::map<std::string_view, std::int64_t> addresses_;  // of the other variables
  std::map<std::pair<std::string, std::int64_t>, std::size_t> line_sites_;
  AccessedLanes lanes_;
  SourceLine place_;
  std::string lines_;  // to go before the current instruction
  std::size_t values_ = 0;
  std::int64_t room_bytes_ = 8;
};

std::string with_functions_guarded(const LlvmModule& module, const Builtins& builtins,
                                   GuardedCode* code) {
  const auto meeting = meeting_functions(module, builtins);
  std::vector<LlvmEdit> edits;
  for (const LlvmFunction& function : module.functions) {
    if (!function.body.empty())
      FunctionGuard(module, function, code, meeting, edits).rewrite(builtins);
  }
  return module.edited(edits) + guard_declarations;
}

}  // namespace

std::string guard_program(const LlvmModule& module, const Builtins& builtins, GuardedCode& code) {
  return with_functions_guarded(LlvmModule(with_globals_tagged(module, code)), builtins, &code);
}

std::string guard_builtins(const LlvmModule& module) {
  return with_functions_guarded(module, {}, nullptr);
}

}  // namespace cldyno
