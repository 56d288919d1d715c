// A source's hash covers every file that the compiler reads, or says that it does not.
#include "workload/includes.hpp"

#include "helpers/scratch.hpp"

namespace cldyno {
namespace {

WholeSource whole_of(const Scratch& scratch, const std::string& source) {
  return source_with_includes(source, scratch.write("k.cl", source), {});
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
    const WholeSource before = whole_of(scratch, directive);
    scratch.write("v.h", "#define V 2");
    CHECK(before.complete);
    CHECK(whole_of(scratch, directive).hash != before.hash);
  }
}

TEST_CASE("the hash follows a file that is included from beside a symbolic link") {
  const Scratch scratch;
  for (const char* folder : {"real", "linked"})
    std::filesystem::create_directory(scratch.path(folder));
  std::filesystem::create_symlink(scratch.write("real/a.h", "#include \"v.h\""),
                                  scratch.path("linked/a.h"));
  scratch.write("linked/v.h", "#define FOUND");
  check_has(whole_of(scratch, "#include \"linked/a.h\"").text, {"FOUND"});
}

TEST_CASE("an include that cannot be followed makes the hash incomplete") {
  const Scratch scratch;
  for (const char* source : {"/* # */ #include NAME", "#include_next <v.h>", "#include \"none.h\"",
                             "#if __has_\\\ninclude(\"v.h\")"})
    CHECK_MESSAGE(!whole_of(scratch, source).complete, source);
  CHECK(whole_of(scratch, "/*\n#include NAME\n*/ // #include \"none.h\"").complete);
}

}  // namespace
}  // namespace cldyno
