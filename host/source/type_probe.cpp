#include "source/type_probe.hpp"

#include <span>

#include "source/struct_members.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Defines CLDYNO_TYPE(t), which counts from 1 through element_types(), and is 0 for any other type.
std::string type_number_macro() {
  std::map<std::string, std::string> sums;  // by the extension that their types need
  int number = 0;
  for (const ElementType known : element_types()) {
    const char* needs = known.scalar == Scalar::f64 ? "cl_khr_fp64" : "";
    if (known.scalar == Scalar::f16 && known.lanes > 1) needs = "cl_khr_fp16";
    sums[needs] +=
        fmt::format(" + {} * __builtin_types_compatible_p(t, {})", ++number, known.name());
  }
  std::string text;
  for (const char* name : {"cl_khr_fp16", "cl_khr_fp64"}) {
    text += fmt::format(
        "#ifdef {0}\n#pragma OPENCL EXTENSION {0} : enable\n#define CLDYNO_{0}(t) "
        "{1}\n#else\n#define CLDYNO_{0}(t)\n#endif\n",
        name, sums[name]);
  }
  return text + "#define CLDYNO_TYPE(t) (0" + sums[""] +
         " CLDYNO_cl_khr_fp16(t) CLDYNO_cl_khr_fp64(t))\n";
}

std::optional<ElementType> type_numbered(std::uint64_t number) {
  const auto known = element_types();
  if (number == 0 || number > known.size()) return std::nullopt;
  return known[number - 1];
}

// Returns whether the fields leave only gaps that can be padding. If not, a member was missed.
bool fills_struct(const std::vector<Field>& fields, std::int64_t bytes, std::int64_t alignment) {
  std::map<std::int64_t, std::int64_t> ends{{bytes, bytes}};
  for (const Field& field : fields) {
    for (const std::int64_t offset : field.offsets())
      ends[offset] = std::max(ends[offset], offset + size_of(field.type.scalar));
  }
  std::int64_t reached = 0;
  for (const auto& [start, end] : ends) {
    if (start - reached >= (reached == 0 ? 1 : alignment)) return false;
    reached = std::max(reached, end);
  }
  return true;
}

class TypeProbe {
 public:
  TypeProbe(const std::vector<std::string>& types, const StructMembers& members) {
    for (const std::string& type : types) {
      Asked& asked = asked_[type] = {size_, {}};
      for (const char* question : {"sizeof", "__alignof__", "CLDYNO_TYPE"})
        add(fmt::format("{}({})", question, type));
      for (const auto& [designator, guard] : members.leaves_of(type)) {
        asked.leaves.emplace_back(designator, size_);
        const std::string object = "((__private " + type + "*)0)->";
        questions_ += guard.open;
        add(fmt::format("sizeof({}{})", object, designator));
        add(fmt::format("__builtin_offsetof({}, {})", type, designator));
        add(fmt::format("CLDYNO_TYPE(__typeof__({}{}))", object, designator));
        for (auto at = designator.find('['); at != std::string::npos;
             at = designator.find('[', at + 1)) {
          for (const std::size_t end : {at, at + 3})
            add(fmt::format("sizeof({}{})", object, designator.substr(0, end)));
        }
        questions_ += guard.close;
      }
    }
    add("1");  // or LLVM would write trailing zeros in another form
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] Program appended_to(Program program) const {
    program.source = fmt::format(
        "{0}\n{1}__constant ulong {2}[] = {{\n{3}}};\n__kernel void {4}(__global ulong* "
        "cldyno_out) {{\n"
        "cldyno_out[get_global_id(0)] = {2}[get_global_id(0)];\n}}\n",
        program.source.c_text.str(), type_number_macro(), probe_array_name, questions_,
        probe_kernel_name);
    return program;
  }

  void apply(std::span<const std::uint64_t> answers, Parameter& parameter) const {
    const auto found = asked_.find(parameter.type);
    if (found == asked_.end()) return;
    const auto& [at, leaves] = found->second;
    if (const auto known = type_numbered(answers[at + 2])) {
      parameter.type = known->name();
      return;
    }
    parameter.struct_bytes = static_cast<std::int64_t>(answers[at]);
    std::vector<Field> fields;
    for (const auto& [designator, place] : leaves) {
      if (answers[place] == 0) continue;  // its #if does not hold
      const Field field = field_of(designator, answers.subspan(place));
      if (find_named(fields, field.name) == nullptr) fields.push_back(field);
    }
    if (fills_struct(fields, parameter.struct_bytes, static_cast<std::int64_t>(answers[at + 1])))
      parameter.fields = fields;
  }

 private:
  // These are places among the answers: of the type's, and of each leaf's.
  struct Asked {
    std::size_t place;
    std::vector<std::pair<std::string, std::size_t>> leaves;
  };

  void add(const std::string& question) {
    questions_ += fmt::format("[{}] = {},\n", size_++, question);
  }

  // A member of any other type, such as a struct whose members are not known, is an array of bytes.
  static Field field_of(std::string designator, std::span<const std::uint64_t> answers) {
    Shape strides;
    for (auto at = designator.find('['); at != std::string::npos;
         at = designator.find('[', at + 1)) {
      const auto sizes = answers.subspan(3 + 2 * strides.size());
      strides.push_back(static_cast<std::int64_t>(sizes[1]));
      designator.replace(at + 1, 1, std::to_string(sizes[0] / sizes[1]));
    }
    const auto type = type_numbered(answers[2]);
    if (!type && answers[0] > 1) {
      designator += fmt::format("[{}]", answers[0]);
      strides.push_back(1);
    }
    return Field::declared(designator, type.value_or(ElementType{Scalar::u8}),
                           static_cast<std::int64_t>(answers[1]), strides);
  }

  std::map<std::string, Asked> asked_;
  std::string questions_;
  std::size_t size_ = 0;
};

}  // namespace

Parameter declared_parameter(const std::string& name, const std::string& type,
                             Parameter::Space space, bool is_const) {
  using Space = Parameter::Space;
  Parameter parameter{trimmed(name), trimmed(type), space, is_const || space == Space::constant};
  for (const std::string& word : words_of(parameter.type)) {
    // Drivers differ in whether an image's type has its access qualifier.
    if (image_kind_of(word) != ImageKind::none)
      return {parameter.name, word, Space::opaque, is_const};
  }
  if (parameter.type.ends_with('*')) {
    parameter.type = trimmed(parameter.type.substr(0, parameter.type.size() - 1));
  } else if (space != Space::value ||
             contains(words_of("sampler_t queue_t clk_event_t"), parameter.type)) {
    // Pipes are in global memory, but they are not pointers.
    parameter.space = Space::opaque;
    return parameter;
  }
  if (parameter.type == "void") parameter.type = "uchar";
  const std::size_t prefix = parameter.type.starts_with("atomic_") ? 7 : 0;
  if (const auto known = parse_element_type(parameter.type.substr(prefix)))
    parameter.type = known->name();
  return parameter;
}

void resolve_types(const Program& program, const AskCompiler& ask, Signature& signature) {
  std::vector<std::string> types;
  for (const Entry& entry : signature) {
    for (const Parameter& parameter : entry.parameters) {
      if (parameter.space != Parameter::Space::opaque && !parse_element_type(parameter.type) &&
          !contains(types, parameter.type))
        types.push_back(parameter.type);
    }
  }
  if (types.empty()) return;
  TypeProbe probe(types, StructMembers(ProgramCode(program)));
  auto answers = ask(probe.appended_to(program), probe.size());
  // A macro may have hidden what the members are called.
  if (const TypeProbe plain(types, StructMembers(ProgramCode("")));
      answers.empty() && plain.size() != probe.size()) {
    probe = plain;
    answers = ask(probe.appended_to(program), probe.size());
  }
  if (answers.size() != probe.size()) return;
  for (Entry& entry : signature) {
    for (Parameter& parameter : entry.parameters) probe.apply(answers, parameter);
  }
}

}  // namespace cldyno
