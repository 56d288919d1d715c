#include "toolchain/llvm/llvm_module.hpp"

#include <bit>
#include <charconv>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Sizes stop growing here, far above any device's memory, so that they cannot overflow.
constexpr std::int64_t most_type_bytes = std::int64_t{1} << 48;
constexpr int most_type_depth = 256;

[[noreturn]] void refuse_llvm(std::string_view text) {
  fail(Exit::build, "cannot read this in clang's LLVM text; set CLDYNO_CLANG to another clang:\n{}",
       text.substr(0, 200));
}

bool starts_with_any(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

std::string_view from(std::string_view text, std::size_t start) {
  return text.substr(std::min(start, text.size()));
}

// Returns the number that the text starts with, or else 0.
std::int64_t leading_count(std::string_view text) {
  std::int64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::clamp<std::int64_t>(count, 0, most_type_bytes);
}

// Splits at the separators outside all brackets and quotes, and leaves out empty parts. A part
// between spaces is called a term: "<4 x float> addrspace(1)* %p" has three.
std::vector<std::string_view> split_llvm(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  parts.reserve(8);
  for (std::size_t at = 0; (at = text.find_first_not_of(' ', at)) < text.size(); ++at) {
    const std::size_t start = at;
    for (int depth = 0; at < text.size() && (depth > 0 || text[at] != separator); ++at) {
      const char c = text[at];
      if (c == '"') at = std::min(text.find('"', at + 1), text.size() - 1);
      if (c == '(' || c == '[' || c == '{' || c == '<') ++depth;
      if (c == ')' || c == ']' || c == '}' || c == '>') --depth;
    }
    if (at > start) parts.push_back(text.substr(start, at - start));
  }
  return parts;
}

// Returns what stands between the first opening bracket and the last character.
std::string_view inside_brackets(std::string_view text) {
  const std::string_view group = from(text, text.find_first_of("([{<"));
  return group.size() < 2 ? from(group, 1) : group.substr(1, group.size() - 2);
}

// Returns the name or the keyword that the text starts with, such as %12, @"a b" or load.
std::string_view leading_name(std::string_view text) {
  std::size_t end = starts_with_any(text, "%@!") ? 1 : 0;
  if (from(text, end).starts_with('"')) return text.substr(0, text.find('"', end + 1) + 1);
  while (end < text.size() && (is_word(text[end]) || starts_with_any(from(text, end), ".-$")))
    ++end;
  return text.substr(0, end);
}

std::vector<std::string_view> names_in_llvm(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' || text[at] == '@') names.push_back(leading_name(from(text, at)));
  }
  return names;
}

std::string unquoted_name(std::string_view name) { return LlvmOperand{{}, {}, name}.unquoted(); }

// Returns the list that ends a function's heading or a call, as in "@f(i32 1, i32 2)".
std::vector<std::string_view> argument_list(std::string_view call) {
  std::size_t open = call.size();
  for (int depth = 0; open-- > 0;) {
    depth += static_cast<int>(call[open] == ')') - static_cast<int>(call[open] == '(');
    if (depth == 0) break;
  }
  return split_llvm(inside_brackets(from(call, open)), ',');
}

std::string_view spanned(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

// Returns the value among the terms that follow a type. Attributes may stand before it, and an
// atomic's ordering or a cast's type after it.
std::string_view value_among(std::span<const std::string_view> terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] == "align") {
      ++i;
    } else if (starts_with_any(terms[i], "%@!\"<[{-0123456789") ||
               mentions("true false null undef poison zeroinitializer", terms[i])) {
      return terms[i];
    } else if (terms[i] == "getelementptr" || terms[i] == "icmp" ||
               (i + 1 < terms.size() && terms[i + 1].starts_with('('))) {
      // A constant expression has its opcode, perhaps keywords, and then its operands.
      const auto rest = terms.subspan(i);
      const auto end = std::ranges::find_if(rest, [](auto term) { return term.starts_with('('); });
      return end == rest.end() ? terms[i] : spanned(terms[i], *end);
    }
  }
  return {};
}

// Returns nothing unless the word is a type such as i32 or float.
std::optional<LlvmType> scalar_type(std::string_view word) {
  using Kind = LlvmType::Kind;
  if (word == "void" || word == "label") return LlvmType();
  if (word == "half") return LlvmType{Kind::real, 2, 2};
  if (word == "float") return LlvmType{Kind::real, 4, 4};
  if (word == "double") return LlvmType{Kind::real, 8, 8};
  const std::int64_t bytes = word.starts_with('i') ? (leading_count(from(word, 1)) + 7) / 8 : 0;
  if (bytes == 0) return std::nullopt;
  return LlvmType{Kind::integer, bytes, bytes > 4 ? 8 : bytes > 2 ? 4 : bytes};
}

bool is_opaque_pointer(std::string_view term) {
  return term == "ptr" || term.starts_with("target(");
}

AddressSpace space_in(std::string_view text) {
  constexpr std::string_view mark = "addrspace(";
  return static_cast<AddressSpace>(leading_count(from(from(text, text.find(mark)), mark.size())));
}

struct OpcodeRow {
  std::string_view words;
  Opcode opcode;
  std::size_t least_operands;
};

const std::vector<OpcodeRow> opcode_rows{
    {"load", Opcode::load, 2},
    {"store", Opcode::store, 2},
    {"call", Opcode::call, 1},
    {"br", Opcode::branch, 1},
    {"getelementptr inttoptr", Opcode::address, 1},
    {"bitcast addrspacecast", Opcode::pointer_cast, 1},
    {"add sub mul shl lshr ashr and or xor select", Opcode::integer_arithmetic, 2},
    {"sdiv udiv srem urem", Opcode::integer_division, 2},
    {"fadd fsub fmul fdiv frem", Opcode::real_arithmetic, 2},
    {"icmp", Opcode::integer_comparison, 2},
    {"fcmp", Opcode::real_comparison, 2},
    {"phi", Opcode::phi, 1},
    {"alloca", Opcode::allocate, 1},
    {"atomicrmw cmpxchg", Opcode::atomic, 2},
    {"shufflevector", Opcode::shuffle, 3},
    {"switch", Opcode::multiway_branch, 2}};

OpcodeRow opcode_named(std::string_view word) {
  const auto row = std::ranges::find_if(opcode_rows, [&](const OpcodeRow& each) {
    return !word.empty() && mentions(each.words, word);
  });
  return row != opcode_rows.end() ? *row : OpcodeRow{word, Opcode::other, 0};
}

// Removes the first line from the text, and returns it. If that line ends with `open`, it goes on
// as far as the end of the line that has `close`.
std::string_view take_statement(std::string_view& text, char open, std::string_view close) {
  std::size_t end = text.find('\n');
  if (text.substr(0, end).ends_with(open))
    end = text.find('\n', std::min(text.find(close, end), text.size()) + 1);
  const std::string_view statement = text.substr(0, end);
  text = from(text, statement.size() + 1);
  return statement;
}

// A switch goes on over a line for each case.
std::string_view take_body_line(std::string_view& body) {
  return take_statement(body, '[', "\n  ]");
}

}  // namespace

std::string LlvmOperand::unquoted() const {
  const std::string_view name = from(value, starts_with_any(value, "%@!") ? 1 : 0);
  if (!name.starts_with('"')) return std::string(name);
  std::string text;
  for (std::size_t i = 1; i + 1 < name.size(); ++i) {
    auto byte = static_cast<unsigned char>(name[i]);
    if (byte == '\\' && name[++i] != '\\') {
      const std::string_view digits = name.substr(i++, 2);
      std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
    }
    text += static_cast<char>(byte);
  }
  return text;
}

LlvmModule::LlvmModule(std::string text) : text_(std::move(text)) {
  for (std::string_view rest = text_; !rest.empty();) {
    const std::string_view statement = take_statement(rest, '{', "\n}");
    const std::string_view name = leading_name(statement);
    const std::string_view definition = from(statement, name.size() + 3);
    if (starts_with_any(name, "%!")) definitions_[name] = definition;
    if (name.starts_with('@')) add_global(name, definition);
    if (name != "define" && name != "declare") continue;
    const std::string_view heading = statement.substr(0, statement.find('\n'));
    add_function(heading, from(statement, heading.size()));
  }
}

void LlvmModule::add_global(std::string_view name, std::string_view definition) {
  const auto parts = split_llvm(definition, ',');
  if (parts.empty()) refuse_llvm(name);
  const LlvmOperand content = operand(parts.front());
  globals.push_back(
      {unquoted_name(name), content, space_in(content.keywords), content.type.alignment, name});
  if (!content.value.empty()) globals.back().names = names_in_llvm(content.value);
  for (const std::string_view part : parts) {
    if (part.starts_with("align "))
      globals.back().alignment = std::max<std::int64_t>(1, leading_count(from(part, 6)));
  }
}

void LlvmModule::add_function(std::string_view heading, std::string_view body) {
  const auto [keywords, result, value, attributes] = operand(heading);
  if (!value.starts_with('@')) refuse_llvm(heading);
  std::vector<LlvmOperand> parameters;
  for (const std::string_view part : argument_list(value)) parameters.push_back(operand(part));
  functions.push_back({unquoted_name(leading_name(value)), result, std::move(parameters),
                       mentions(keywords, "spir_kernel"), mentions(keywords, "zeroext"), heading,
                       body});
}

LlvmOperand LlvmModule::operand(std::string_view text, int depth) const {
  if (depth > most_type_depth) refuse_llvm(text);
  const auto terms = split_llvm(text, ' ');
  const auto first = std::ranges::find_if(terms, [&](std::string_view term) {
    if (term.ends_with('*') || term.starts_with('{')) return true;
    if (term.starts_with('%')) return definitions_.contains(term);
    if (starts_with_any(term, "[<")) return starts_with_any(from(term, 1), "{0123456789");
    return is_opaque_pointer(term) || scalar_type(term).has_value();
  });
  if (first == terms.end()) return {{}, {}, value_among(terms)};
  // An address space and a function's parameters belong to the type before them.
  const auto end = std::find_if_not(first + 1, terms.end(), [](std::string_view term) {
    return term.starts_with("addrspace(") || term.starts_with('(');
  });
  LlvmType type = type_of({first, end}, depth);
  type.text = spanned(*first, *(end - 1));
  const std::string_view value = value_among({end, terms.end()});
  const char* const after_type = type.text.data() + type.text.size();
  return {{text.data(), first->data()},
          type,
          value,
          {after_type, value.empty() ? text.data() + text.size() : value.data()}};
}

LlvmType LlvmModule::type_of(Terms terms, int depth) const {
  const std::string_view first = terms.front();
  const std::string_view last = terms.back();
  if (first.ends_with('*') || last.ends_with('*') || is_opaque_pointer(first)) {
    const bool has_space = last.starts_with("addrspace(") && !last.ends_with("**");
    return {LlvmType::Kind::pointer, 8, 8, 1, space_in(has_space ? last : "")};
  }
  if (!first.starts_with('%')) {
    const auto scalar = scalar_type(first);
    return scalar ? *scalar : composite_type(first, depth + 1);
  }
  if (!named_types_.contains(first))
    named_types_.emplace(first, operand(definitions_.at(first), depth + 1).type);
  return named_types_.at(first);
}

// Lays out a struct, an array or a vector. clang writes a union as a struct, and writes the padding
// that an attribute asks for as a member.
LlvmType LlvmModule::composite_type(std::string_view text, int depth) const {
  LlvmType type{LlvmType::Kind::aggregate};
  const std::string_view inside = inside_brackets(text);
  if (const bool packed = text.starts_with("<{"); packed || text.starts_with('{')) {
    for (const std::string_view part : split_llvm(packed ? inside_brackets(inside) : inside, ',')) {
      const LlvmType member = operand(part, depth).type;
      const std::int64_t alignment = packed ? 1 : member.alignment;
      type.bytes =
          std::min(aligned_size(type.bytes, alignment) + member.padded_bytes(), most_type_bytes);
      type.alignment = std::max(type.alignment, alignment);
    }
    type.bytes = type.padded_bytes();
    return type;
  }
  const LlvmType element = operand(inside, depth).type;
  const std::int64_t each = element.padded_bytes();
  const std::int64_t count = std::min(leading_count(inside), most_type_bytes / (each + 1));
  if (text.starts_with('[')) {
    type = {type.kind, count * each, element.alignment};
    type.extents = {count};
    append(type.extents, element.extents);
    return type;
  }
  const auto alignment = std::bit_ceil(static_cast<std::uint64_t>(count * each));
  return {element.kind, count * each, static_cast<std::int64_t>(alignment), count};
}

LlvmInstruction LlvmModule::instruction(std::string_view text) const {
  LlvmInstruction made;
  made.text = text;
  std::string_view rest = from(text, text.find_first_not_of(" \t"));
  if (rest.starts_with('%')) {
    made.result = leading_name(rest);
    rest = from(rest, made.result.size() + 3);
  }
  if (leading_name(rest).ends_with("tail")) rest = from(rest, leading_name(rest).size() + 1);
  const std::string_view word = leading_name(rest);
  rest = from(rest, word.size());
  const OpcodeRow row = opcode_named(word);
  made.word = word;
  made.opcode = row.opcode;
  made.names = names_in_llvm(rest);
  for (const std::string_view part : split_llvm(rest, ',')) {
    if (part.starts_with("!dbg ")) made.location = from(part, 5);
    if (part.starts_with("!llvm.loop ")) made.loop = from(part, 11);
    if (part.starts_with("!tbaa.struct ")) made.fields = from(part, 13);
    if (part.starts_with("align ")) made.alignment = leading_count(from(part, 6));
    if (part.starts_with("!nontemporal ")) made.nontemporal = true;
    if (!part.starts_with('!') && !part.starts_with("align "))
      made.operands.push_back(operand(part));
  }
  if (made.operands.size() < row.least_operands) refuse_llvm(text);
  if (made.opcode != Opcode::call) return made;
  const auto arguments = argument_list(made.operands.front().value);
  made.operands.clear();
  for (const std::string_view part : arguments) made.operands.push_back(operand(part));
  const auto callee = std::ranges::find_if(made.names, [](auto n) { return n.starts_with('@'); });
  if (callee == made.names.end()) return made;
  made.callee = unquoted_name(*callee);
  made.names.erase(callee);
  return made;
}

std::vector<LlvmBlock> LlvmModule::blocks_of(const LlvmFunction& function) const {
  std::vector<LlvmBlock> blocks;
  std::map<std::string_view, std::size_t> labels;
  bool starts_block = true;
  for (std::string_view rest = function.body; !rest.empty();) {
    const std::string_view line = take_body_line(rest);
    if (line.starts_with(' ')) {
      if (std::exchange(starts_block, false)) blocks.emplace_back();
      blocks.back().instructions.push_back(instruction(line));
    } else if (!leading_name(line).empty()) {
      labels[leading_name(line)] = blocks.size();
      starts_block = true;
    }
  }
  for (LlvmBlock& block : blocks) {
    for (const std::string_view name : block.instructions.back().names) {
      const auto label = labels.find(from(name, 1));
      if (name.starts_with('%') && label != labels.end() && label->second < blocks.size())
        block.successors.push_back(label->second);
    }
  }
  return blocks;
}

std::vector<LlvmInstruction> LlvmModule::instructions(Opcode opcode) const {
  const auto row = std::ranges::find(opcode_rows, opcode, &OpcodeRow::opcode);
  const auto words = split_llvm(row != opcode_rows.end() ? row->words : "", ' ');
  std::vector<LlvmInstruction> found;
  for (const LlvmFunction& function : functions) {
    for (std::string_view rest = function.body; !rest.empty();) {
      const std::string_view line = take_body_line(rest);
      // Looking for the word is much faster than parsing the line.
      const auto has = [&](std::string_view word) { return mentions(line, word); };
      if (!line.starts_with(' ') || std::ranges::none_of(words, has)) continue;
      if (LlvmInstruction each = instruction(line); each.opcode == opcode)
        found.push_back(std::move(each));
    }
  }
  return found;
}

std::vector<LlvmOperand> LlvmModule::elements_of(std::string_view value) const {
  if (const auto node = definitions_.find(value); node != definitions_.end()) value = node->second;
  std::vector<LlvmOperand> elements;
  for (const std::string_view part : split_llvm(inside_brackets(value), ','))
    elements.push_back(operand(part));
  return elements;
}

std::vector<LlvmOperand> LlvmModule::attached(const LlvmFunction& function,
                                              std::string_view kind) const {
  const auto terms = split_llvm(function.heading, ' ');
  const auto found = std::ranges::find(terms, kind);
  return elements_of(terms.end() - found > 1 ? *(found + 1) : "");
}

LlvmOperand LlvmModule::field(std::string_view node, std::string_view name) const {
  const auto found = definitions_.find(node);
  if (found == definitions_.end()) return {};
  for (const std::string_view part : split_llvm(inside_brackets(found->second), ',')) {
    if (part.starts_with(name)) return {{}, {}, from(part, name.size() + 1)};
  }
  return {};
}

LlvmType LlvmModule::copied_type(const LlvmOperand& parameter) const {
  for (const std::string_view term : split_llvm(parameter.attributes, ' ')) {
    if (term.starts_with("byval(")) return operand(inside_brackets(term)).type;
  }
  return {};
}

std::string LlvmModule::edited(std::vector<LlvmEdit> edits) const {
  std::ranges::stable_sort(edits, {}, [](const LlvmEdit& edit) { return edit.place.data(); });
  std::string text;
  const char* done = text_.data();
  for (const auto& [place, code] : edits) {
    text.append(done, place.data()).append(code);
    done = place.data() + place.size();
  }
  return text.append(done, text_.data() + text_.size());
}

}  // namespace cldyno
