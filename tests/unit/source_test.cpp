// The questions that source/ answers, and its rewrites.
#include "source/includes.hpp"

#include "helpers/scratch.hpp"
#include "source/program_code.hpp"
#include "source/source_text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

Program whole_of(const Scratch& scratch, const std::string& source) {
  return whole_source(load_kernel(scratch.write("k.cl", source)), {}).program;
}

TEST_CASE("the hash follows an included file, however the directive is spelt") {
  const Scratch scratch;
  for (const char* directive :
       {"#include \"v.h\"", "/* see #3 */ #include \"v.h\"", "# /* c */ include \"v.h\"",
        "#include /* two\nlines */ <v.h>", "#inc\\\nlude \"v.\\  \nh\"", "%:include \"v.h\"",
        R"(??=include "v.h")", "\f#\vinclude\"v.h\"",
        "#define Q '\"' /*\n*/\n#/**/import \"v.h\""}) {
    CAPTURE(directive);
    scratch.write("v.h", "#define V 1");
    const Program before = whole_of(scratch, directive);
    scratch.write("v.h", "#define V 2");
    CHECK(before.hash_complete);
    CHECK(whole_of(scratch, directive).source_hash != before.source_hash);
  }
}

TEST_CASE("the hash follows a file that is included from beside a symbolic link") {
  const Scratch scratch;
  for (const char* folder : {"real", "linked"})
    std::filesystem::create_directory(scratch.path(folder));
  std::filesystem::create_symlink(scratch.write("real/a.h", "#include \"v.h\""),
                                  scratch.path("linked/a.h"));
  scratch.write("linked/v.h", "#define FOUND");
  check_has(whole_of(scratch, "#include \"linked/a.h\"").included.c_text, {"FOUND"});
}

TEST_CASE("an include that cannot be followed makes the hash incomplete") {
  const Scratch scratch;
  for (const char* source : {"/* # */ #include NAME", "#include_next <v.h>", "#include \"none.h\"",
                             "#if __has_\\\ninclude(\"v.h\")"})
    CHECK_MESSAGE(!whole_of(scratch, source).hash_complete, source);
  CHECK(whole_of(scratch, "/*\n#include NAME\n*/ // #include \"none.h\"").hash_complete);
}

TEST_CASE("a macro counts as used wherever the compiler could come to it") {
  const Scratch scratch;
  scratch.write("v.h", "int v = SCALE_X;");
  const auto may_use = [&](const std::string& source, const std::string& other = "0") {
    Program program = whole_of(scratch, source);
    program.defines = {{"SCALE_X", "1"}, {"OTHER", other}};
    return ProgramCode(program).may_use_macro("SCALE_X");
  };
  for (const char* source :
       {"#if SCALE_X", "SCA\\\nLE_X", "#include \"v.h\"", "#include NAME", "#include \"none.h\"",
        "#define S(a) SCALE_%:%:a\nS(X)", "#define S(a) SCALE_##a\nS(X)",
        "#define C(a, b, c) a##b##c\nC(SCALE, _, X)"})
    CHECK_MESSAGE(may_use(source), source);
  CHECK(may_use("OTHER", "SCALE_X + 1"));
  CHECK(may_use("#define P(a) SCALE_##a\n#define S(a) P(a)\nS(OTHER)", "X"));
  for (const char* source :
       {"", "// SCALE_X", "\"SCALE_X\"", "SCALE_XY", "SCALE_ X",
        "#ifdef __CUDACC__\n#include <cuda.h>\n#endif", "#define S(a) SCALE_##a\nS(Y)"})
    CHECK_MESSAGE(!may_use(source), source);
}

TEST_CASE("an argument is followed through helpers and macros, and into no other function") {
  const std::string others =
      "uint g(image2d_t src) { return read_imageui(src, 0); }\nkernel void l(image2d_t src) { "
      "g(src); }\n";
  for (const char* source :
       {"kernel void k(image2d_t src) { read_imagef(src, 0); }",
        "float h(int2 p, image2d_t i);\nkernel void k(image2d_t src) { h((int2)(0, 1), src); }\n"
        "float h(int2 p, image2d_t i) { return h(p, i) + read_imagef(i, p); }",
        "#define AT(i, p) read_imagef((i), p)\nkernel void k(image2d_t src) { AT(src, 0); }",
        "#define AT(p) read_imagef(src, p)\nkernel void k(image2d_t src) { AT(0); }",
        "#define READ read_imagef\nkernel void k(image2d_t src) { READ(src, 0); }",
        "kernel void k(image2d_t src, image2d_t b) { g(b); read_imagef(src, '}'); /* } */ }",
        "#if A\nkernel void k(image2d_t src) {\n#else\nkernel void k(image2d_t src, int n) {\n"
        "#endif\nread_imagef(src, 0); }",
        "kernel void k(image2d_t src) {\n#if A\nif (1) {\n#endif\n#if "
        "!A\n{\n#endif\nread_imagef(src, 0); } }\n"
        "kernel void next(image2d_t src) { read_imageui(src, 0); }",
        "#ifdef __CUDACC__\n#define read_imagef(i, p) tex2D(i, p)\n#endif\n"
        "kernel void k(image2d_t src) { read_imagef(src, 0); }",
        "KERNEL(k)(image2d_t src) __attribute__((x(1))) { read_imagef(src, 0); }"}) {
    for (const std::string& text : {source + ("\n" + others), others + source}) {
      const auto [functions, complete] = ProgramCode(text).uses_of("k", "src");
      CHECK_MESSAGE(
          (complete && functions.contains("read_imagef") && !functions.contains("read_imageui")),
          text);
    }
  }
  for (const char* source :
       {"#define XY 0, 0\nint h(int x, int y, image2d_t a, image2d_t b) { read_imageui(a, 0); }\n"
        "kernel void k(image2d_t src, image2d_t l) { h(XY, l, src); }",
        "kernel void k(image2d_t src) { CAT(read_image, SUFFIX)(src, 0); }",
        "#define READ(...) read_imagef(__VA_ARGS__)\nkernel void k(image2d_t src) { READ(src); "
        "}"}) {
    const auto [functions, complete] = ProgramCode(source).uses_of("k", "src");
    CHECK_MESSAGE((!complete && !functions.contains("read_imageui")), source);
  }
}

TEST_CASE("a function is defined only where it has a body") {
  const ProgramCode code(
      "static __attribute__((pure)) int f(int); // g() {\nstatic constant int t[2];\n"
      "void h(void) { if (f(1)) {} }");
  CHECK(code.defines_function("h"));
  CHECK_FALSE(code.defines_function("f"));
  CHECK_FALSE(code.defines_function("g"));
  CHECK(code.static_names() == std::set<std::string>{"f", "t"});
}

TEST_CASE("a header is found in any block comment, and nowhere else") {
  for (const char* text :
       {"/* cldyno\nbody */", "a; /*cldyno \nbody */", "/* licence /* cldyno\nbody */"})
    CHECK(header_comment(text, "cldyno").value_or(HeaderComment()).body == "\nbody ");
  for (const char* text : {"// /* cldyno\n// body */", "/* cldyno runs it\n*/", "\"/* cldyno\n*/"})
    CHECK_FALSE(header_comment(text, "cldyno"));
}

TEST_CASE("only float literals are widened") {
  Program program;
  program.path = "k.cl";
  program.source = "1.f .5F 1e-3f 0x1p2f 0x1f a1.f \"2.f\" 3.0 // 4.f";
  program.options = "-DA=1.f -DA=2.f -DB=3.f -DC=4";
  program.defines = {{"B", "5.f"}};
  CHECK(with_double_literals(program).defines ==
        std::map<std::string, std::string>{{"A", "2."}, {"B", "5."}});
  CHECK(with_double_literals(program).source == "1. .5 1e-3 0x1p2 0x1f a1.f \"2.f\" 3.0 // 4.f");
}

TEST_CASE("a define is removed whole, and the other lines keep their numbers") {
  const std::string text = without_defines(
                               "#define A 1 \\\n + 2 /* a\nb */\n/*\n#define A\n*/ #undef "
                               "A\n#define AB 3\n#line 1 \"k\"",
                               {"A"})
                               .c_text;
  CHECK(as_tokens(text) == as_tokens("#define AB 3\n#line 1 \"k\""));
  CHECK(files_by_line(text) == std::map<std::int64_t, std::string>{{8, "k"}});
}

TEST_CASE("inlining follows includes as the compiler does, and ends on those that repeat") {
  const Scratch scratch;
  scratch.write("sub/a.h", "#pragma once\n#include \"b.h\"\n#include <b.h>\na");
  scratch.write("sub/b.h", "b");
  scratch.write("b.h", "outer");
  const Program program = with_includes_inlined(whole_of(
      scratch, "#define NAME \"sub/a.h\"\n#include NAME\n#include <b.h>\n#include <none.h>"));
  CHECK(as_tokens(program.source.c_text) ==
        as_tokens("#define NAME \"sub/a.h\"\n#ifndef CLDYNO_ONCE_0\n#define CLDYNO_ONCE_0\n"
                  "#pragma once\nb outer a\n#endif\nouter\n#include <none.h>"));
  scratch.write("self.h", "#ifndef T\n#define T\n#include \"self.h\"\n#else\ninner\n#endif");
  const std::string twice =
      with_includes_inlined(whole_of(scratch, "#include \"self.h\"")).source.c_text;
  CHECK(twice.find("inner") != twice.rfind("inner"));
  std::string all;
  for (int i = 0; i < 40; ++i) {
    scratch.write(fmt::format("{}.h", i), fmt::format("{}word{}", all, i));
    all += fmt::format("#include \"{}.h\"\n", i);
  }
  CHECK(ProgramCode(with_includes_inlined(whole_of(scratch, all)).source).words().size() == 40);
}

}  // namespace
}  // namespace cldyno
