#include "helpers/parsers.hpp"

#include <cstring>

#include "cli/option_values.hpp"
#include "data/npy.hpp"
#include "data/picture.hpp"
#include "features/record/capture.hpp"
#include "features/record/capture_manifest.hpp"
#include "features/record/ledger.hpp"
#include "helpers/made_up_log.hpp"
#include "planner/arguments/structs.hpp"
#include "planner/planner.hpp"
#include "recorder/entries.hpp"
#include "report/html/page.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "source/includes.hpp"
#include "source/lexer.hpp"
#include "source/program_code.hpp"
#include "source/source_text.hpp"
#include "source/struct_members.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "toolchain/llvm/data_flow.hpp"
#include "toolchain/llvm/llvm_module.hpp"
#include "toolchain/llvm/llvm_questions.hpp"
#include "workload/kernel_file.hpp"
#include "workload/precompiled.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

void hold(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

void try_expression(std::string_view bytes) {
  const Expression expression = parse_expression(bytes);
  const Lookup lookup = [](const std::string& name) {
    return name.size() % 2 == 0 ? Number(2.5) : Number(-3);
  };
  const Number value = evaluate(expression, lookup);
  hold(evaluate(parse_expression(to_text(expression)), lookup).text() == value.text(),
       "an expression's text has its value");
}

void try_value(std::string_view bytes) {
  const Value value(std::string(bytes), "here");
  hold(value.spelling() == bytes, "a value keeps its spelling");
  const Value part = value.count().value_or(value.local_count().value_or(value));
  hold(part.names().empty() || part.valid_expression() != nullptr, "only an expression has names");
}

void try_header(std::string_view bytes) { parse_kernel(std::string(bytes), "k.cl"); }

void try_workload(std::string_view bytes) {
  // Those would name files of the machine.
  if (contains(bytes, '@') || contains(bytes, '\\') || mentions(bytes, "file") ||
      mentions(bytes, "reference"))
    return;
  Configuration configuration;
  configuration.kernel.path = "k.cl";
  configuration.device.type = DeviceType::gpu;
  configuration.device.max_work_group = 256;
  // The extremes of a large buffer would take a pass over it.
  if (bytes.find("max") != std::string_view::npos || bytes.find("min") != std::string_view::npos)
    return;
  configuration.workload = std::make_shared<Workload>(parse_workload(bytes, "w.toml"));
  Notices notices;
  prepare(configuration, notices);
}

void try_npy(std::string_view bytes) {
  const ArrayView view = parse_npy(bytes);
  const char* end =
      reinterpret_cast<const char*>(view.data) + count_of(view.shape) * size_of(view.scalar);
  hold(end == bytes.data() + bytes.size(), "an array ends with its file");
  for (const Field& field : view.fields) {
    if (count_of(field.shape()) < 1000)
      hold(std::ranges::max(field.offsets()) < view.shape.back(), "a field lies in its record");
  }
}

std::vector<Field> seed_fields() {
  return {Field::declared("id", {Scalar::i16}, 0, {}),
          Field::declared("c[2].w", {Scalar::u8, 2}, 2, {2})};
}

std::string records_seed() { return npy_records(seed_fields(), Array(Scalar::u8, {2, 6})); }

void try_structs(std::string_view bytes) {
  const auto leaves = StructMembers(ProgramCode(std::string(bytes))).leaves_of("P");
  if (leaves.empty()) fail(Exit::usage, "the members are not known");
  for (const auto& leaf : leaves) hold(!leaf.designator.empty(), "a member has a name");
}

void try_fields(std::string_view bytes) {
  for (const auto& [name, values] :
       assign_fields("S", seed_fields(), Value(std::string(bytes), "here")))
    hold(values.size() == 1 || values.size() == 4, "a field has one value, or one for each scalar");
}

void try_raw_string(std::string_view bytes) {
  const std::string source = without_raw_string_wrapper(std::string(bytes));
  hold(std::ranges::count(source, '\n') == std::ranges::count(bytes, '\n'),
       "every line keeps its number");
}

void try_pgm(std::string_view bytes) {
  const Picture picture = decode_pgm(bytes);
  hold(std::ssize(picture.pixels) == picture.width * picture.height,
       "a picture has all its pixels");
  hold(decode_pgm(encode_pgm(picture)).pixels == picture.pixels,
       "a picture survives being written");
}

// The checksum would stop every altered file, so it is made right, as by someone's own tool.
void try_wrapper(std::string_view bytes) {
  std::string sealed(bytes);
  if (sealed.size() >= 8) {
    const std::uint64_t sum = hash(bytes.substr(0, bytes.size() - 8));
    std::memcpy(&sealed[sealed.size() - 8], &sum, sizeof sum);
  }
  const Kernel kernel = parse_precompiled(sealed, "k.clb");
  hold(sealed.find(kernel.precompiled->payload) != std::string::npos, "the payload is the file's");
}

void try_spirv(std::string_view bytes) {
  hold(!signature_in_spirv(bytes).empty(), "a module has a kernel");
}

void try_report(std::string_view bytes) {
  Report report = parse_report(bytes);
  check_report(report);
  // An edit of its command can make a saved report of any kind.
  report.kind = static_cast<Report::Kind>(bytes.size() % 5);
  for (const auto render : {render_text, render_csv, render_html, render_chrome_trace})
    hold(!render(report).empty(), "a report has a rendering");
  const std::string saved = render_json(report);
  hold(render_json(parse_report(saved)) == saved, "a report survives being saved");
}

// The first byte chooses the option.
void try_option(std::string_view bytes) {
  const std::string text(bytes.substr(std::min<std::size_t>(1, bytes.size())));
  switch (bytes.empty() ? '\0' : bytes.front()) {
    case 'b': return void(parse_budget(text));
    case 'c': return void(parse_caches(text));
    case 'k': return void(parse_capture(text));
    case 'p': return void(parse_parameter(text));
    case 's': return void(ImageSampler::parse(text));
    case 'z': return hold(parse_size("--size", text) >= 0, "a size is not negative");
    case 'i': {
      const ImageFormat format = ImageFormat::parse(text);
      return hold(ImageFormat::parse(format.text()) == format, "a format survives being written");
    }
    case 'D': return void(parse_define(text));
    default: return void(parse_binding(text));
  }
}

void try_build_options(std::string_view bytes) {
  const BuildOptions split = split_build_options(std::string(bytes), "/");
  if (split.macros.empty()) fail(Exit::usage, "there is no macro");
  hold(split.macros.size() <= split.without_folders.size(), "each macro has its option");
}

void try_lexer(std::string_view bytes) {
  const LexedSource source(bytes, static_cast<LexedSource::Language>(bytes.size() % 2));
  std::size_t reached = 0;
  for (const Token& token : source.tokens) {
    hold(source.begin_of(token) >= reached && source.end_of(token) > source.begin_of(token),
         "tokens follow each other, and none is empty");
    reached = source.end_of(token);
    hold(source.branches_around(token).size() <= source.directives.size(), "a branch has its #if");
  }
  hold(reached <= bytes.size(), "tokens lie in the text");
  const std::string text(bytes);
  hold(std::ranges::count(without_defines(text, {"A"}).c_text.str(), '\n') ==
           std::ranges::count(bytes, '\n'),
       "every line keeps its number");
  hold(as_tokens(bytes).empty() == source.tokens.empty(), "every token is in the stored form");
  if (files_by_line(text).empty()) fail(Exit::usage, "there is no #line");
}

void try_source(std::string_view bytes) {
  // That could name a file of the machine.
  if (bytes.find("..") != std::string_view::npos || bytes.find("\"/") != std::string_view::npos ||
      bytes.find("</") != std::string_view::npos)
    return;
  const std::string source(bytes);
  const ProgramCode code(source);
  hold(code.may_use_macro("k") || code.uses_of("k", "a").functions.empty(),
       "a function has a name");
  for (const std::string& name : code.static_names())
    hold(code.words().contains(name), "a static name is a word");
  if (code.redefinition_of("N", "1")) hold(code.defined_macros().contains("N"), "N is defined");
  Program program;
  program.path = "/nonexistent/k.cl";
  program.source = source;
  hold(with_double_literals(program).source.c_text.str().size() <= 2 * source.size(),
       "widening adds no code");
  IncludeCollector collector;
  collector.add_part(source, {{}, "/nonexistent", {{"a.h", source}}});
  if (collector.files.empty()) fail(Exit::usage, "nothing is included");
}

void try_entries(std::string_view bytes) {
  const recorder::Entries entries(bytes);
  hold(recorder::Entries(entries.bytes()).bytes() == entries.bytes(),
       "entries survive being written");
  if (entries.all("argument").empty()) fail(Exit::usage, "there is no argument");
}

void try_capture(std::string_view bytes) {
  static const TemporaryFolder folder;
  const bool is_winners = bytes.find("[[winner]]") != std::string_view::npos;
  const std::filesystem::path path = folder.path(is_winners ? "tuned.toml" : "capture.toml");
  write_file(path, bytes);
  if (Experiment tuned; is_winners) return void(use_winner(path.parent_path(), Device(), tuned));
  for (const auto& argument : read_manifest(path.parent_path()).arguments)
    hold(from_hexadecimal(argument.value).size() == argument.value.size() / 2,
         "two digits are a byte");
}

void try_llvm(std::string_view bytes) {
  const LlvmModule module{std::string(bytes)};
  signature_of(module);
  hold(local_bytes_of(module, "k") >= 0, "a size is not negative");
  llvm_for_host(std::string(bytes), "print");
  if (data_flow_of(module).empty()) fail(Exit::usage, "there is no kernel");
}

constexpr const char* llvm_seed =
    R"(%struct.P = type <{ i8, [2 x <3 x float>] }>
@k.tile = internal addrspace(3) global [4 x %struct.P] undef, align 16
define spir_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1) {
  %3 = load i32, ptr addrspace(1) %0, align 4
  %4 = getelementptr inbounds i32, ptr addrspace(1) %1, i32 %3
  %5 = call spir_func i32 @f(i32 %3, ptr addrspace(1) %4)
  br i1 %5, label %6, label %7
6:
  store i32 %3, ptr addrspace(1) %4, align 4
  ret void
}
)";

std::string fixture(const std::string& name) {
  return read_text(SOURCE_FOLDER "/tests/fixtures/" + name);
}

constexpr const char* header_seed = R"(// a
/* cldyno
global = ["n", 2]
tune.W = { default = 4, values = [1, "n / 2"] }
define.N = "n"
[[launch]]
entry = "a"
once = true
arguments = { x = [1, 2.5] }
*/)";

constexpr const char* workload_seed = R"(format = 1
kernels = []
global = ["n"]
swap = ["a", "b"]
steps = 2
items = "a.count"
variables = { n = 8, t = "step * h", h = { default = 0.5 }, v = [1, 2] }
buffers.a = { type = "float2", shape = ["n", 3], halo = 1, align = 64, fill = "random(0, h) + index.x" }
buffers.b = { like = "a", fill = "a * 2" }
launch = [{ entry = "x", once = true }, { local = [2] }]
)";

constexpr const char* second_workload_seed = R"(format = 1
kernels = []
global = ["w"]
offset = [1]
variables = { n = 8, m = 3, p = "null", s = "sampler:linear" }
formulas = { w = "n + a.given" }
buffers.a = { type = "float", shape = ["n", "m"], margin = [["n", 1], 2] }
buffers.b = { image = "rgba,unorm_int8", shape = [2, "n"] }
buffers.c = { struct = "P", shape = ["n"] }
launch = [{ once = true, offset = [2] }, {}]
verify = { outputs = ["a"], rtol = { "*" = 1e-3 }, atol = 0, match = { a = "sum" }, strict = true }
report = { fail_on_slowdown = true }
)";

std::string wrapper_seed() {
  Kernel kernel = parse_kernel(header_seed, "k.cl");
  Precompiled code;
  code.payload = "payload";
  code.defines = {{"N", "8"}};
  code.signature = {{"a", {{"x", "Pair", Parameter::Space::global, true, 8}}, 0, {}}};
  kernel.precompiled = std::make_shared<Precompiled>(code);
  return wrap_precompiled(kernel, "k.clb");
}

// void k(global float4* a), with no body.
std::string spirv_seed() {
  const std::vector<std::uint32_t> words{0x07230203,
                                         0x10000,
                                         0,
                                         9,
                                         0,
                                         4 << 16 | 15,
                                         6,
                                         1,
                                         'k',
                                         3 << 16 | 5,
                                         2,
                                         'a',
                                         3 << 16 | 22,
                                         3,
                                         32,
                                         4 << 16 | 23,
                                         4,
                                         3,
                                         4,
                                         4 << 16 | 32,
                                         5,
                                         5,
                                         4,
                                         5 << 16 | 54,
                                         6,
                                         1,
                                         0,
                                         7,
                                         3 << 16 | 55,
                                         5,
                                         2,
                                         1 << 16 | 56};
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

// An application can scribble over its log, which is mapped into its memory.
void try_log(std::string_view bytes) {
  Ledger ledger(MadeUpLog::origin, 100);
  if (ledger.read("process", bytes) == Ledger::Chunk::damaged) fail(Exit::usage, "it is damaged");
  ledger.end_open_calls(5);
  Report report;
  ledger.summarise(5, report);
  if (report.application) report.application->findings = findings_of(report, ledger.habits);
  try_report(render_json(report));
}

std::string log_seed() {
  MadeUpLog log;
  log.call(recorder::Function::clFinish, recorder::Role::wait, 1, 3);
  log.command(recorder::Activity::launch, 0, 1, 2, true);
  log.command(recorder::Activity::upload, 1, 2, 3, true);
  log.add(recorder::Record::build, recorder::BuildRecord{1000, 7, recorder::BuildKind::source},
          "k;l");
  return log.bytes;
}

}  // namespace

const std::vector<ParserTarget>& parser_targets() {
  static const std::vector<ParserTarget> targets{
      {"expression",
       {"round_up(n, 8) / -2 % 5 + 0x1F", "if(a < 1e3 && !bb, pow(2.5f, n), max(1, 2, floor(xy)))",
        "9223372036854775807 - ceil_div(1, a * a)"},
       try_expression},
      {"value",
       {"random(0, 2):n * 4", "local:W + 2", "@a.npy", "18446744073709551615", "{a={1,2},b=3}:n",
        "alias:a+8"},
       try_value},
      {"header", {header_seed}, try_header},
      {"workload", {workload_seed, second_workload_seed}, try_workload},
      {"npy", {npy_header(Scalar::i16, {2, 3}) + std::string(12, 'x'), records_seed()}, try_npy},
      {"structs",
       {"#define A __attribute__((packed))\ntypedef struct A S {\n#if X\nT a[2], b;\n#endif\nunion "
        "{ int c; };} P;\ntypedef struct { P p[3]; } T;"},
       try_structs},
      {"fields", {"{id=1,c[1].w=(1,2),c={{{3,4}}}}", "{1,{2}}"}, try_fields},
      {"raw_string", {"/* a */ x = R\"cl(a)\" b)cl\" 'c'; // d"}, try_raw_string},
      {"pgm",
       {"P5 2 1 255\nab", "P2\n# a\n2 2\n1000\n1 20 300 1000\n", "P5 1 1 65535\nab"},
       try_pgm},
      {"wrapper", {wrapper_seed()}, try_wrapper},
      {"spirv", {spirv_seed()}, try_spirv},
      {"log", {log_seed()}, try_log},
      {"entries",
       {recorder::Entries()
            .add("argument", recorder::Entries().add("size", 4))
            .add("a", "b")
            .bytes()},
       try_entries},
      {"capture",
       {fixture("version_0_2/scale/capture.toml"), fixture("version_0_2/scale/tuned.toml")},
       try_capture},
      {"option",
       {"vn=1..64:x2,3..9:2,(1,2)", "DW=0..8", "b5min", "cL2=512K,L3=4M", "kgemm*:3",
        "pa:const float*", "slinear+repeat+normalized", "z500M", "irgba,unorm_int8"},
       try_option},
      {"build_options", {"-I 'a b' -DF(x)=\"x + 1\" -D N -w"}, try_build_options},
      {"lexer",
       {"#line 1 \"k\"\n?\?=if A /* c */\n%:define A 1.5e-3f \\\n+ '\\''\n#else\nR\"x()x\" // d"},
       try_lexer},
      {"source",
       {"#define Q(x) #x\n#define N a.h /* c */\n#include Q(N)\nint a \\\n= '\"'; // d\n"
        "static int f(int b) { g(b); }\nvoid k(int a) { f(Q(a)); }"},
       try_source},
      {"llvm", {llvm_seed}, try_llvm},
      {"report",
       {fixture("format_1/result.json"), fixture("version_0_2/recording.json"),
        fixture("version_0_2/analysis.json")},
       try_report}};
  return targets;
}

}  // namespace cldyno
