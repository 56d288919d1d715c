// The tutorials' commands do what they say.
#include <regex>
#include "helpers/program.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A command's comment is "exits N: TEXT" or "says: TEXT".
void check_command(const Shell& shell, const std::string& line) {
  if (line.starts_with("cldyno check") && !shell.has_program("clang")) return;
  std::smatch claim;
  std::regex_search(line, claim, std::regex("# (exits (\\d)|says): (.*)"));
  const Ran ran = shell.script(line);
  INFO(line);
  CHECK_MESSAGE(ran.code == (claim[2].matched ? std::stoi(claim[2]) : 0), ran.err);
  check_has(ran.out + ran.err, {claim[3]});
}

void follow_tutorial(const Shell& shell, const std::string& name, int least_commands = 10) {
  std::string language;
  std::vector<std::string> block;
  int commands = 0;
  for (const std::string& line : lines_of(read_text(SOURCE_FOLDER "/docs/" + name))) {
    if (!line.starts_with("```")) {
      block.push_back(line);
      if (language == "sh") check_command(shell, line);
      commands += static_cast<int>(language == "sh");
      continue;
    }
    // A file's first line is its name, in a comment.
    if (language == "c") shell.write(block.front().substr(3), join(block, "\n"));
    language = line.substr(3);
    block.clear();
  }
  CHECK(commands >= least_commands);
}

TEST_CASE("the tutorial, from top to bottom") { follow_tutorial(Shell(), "tutorial.md"); }

TEST_CASE("the tutorial on analysis, from top to bottom") {
  follow_tutorial(Shell(), "tutorial_analysis.md", 7);
}

TEST_CASE("the tutorial on recording, from top to bottom") {
  const Shell shell;
  std::filesystem::create_directory_symlink(SOURCE_FOLDER "/docs", shell.path("docs"));
  follow_tutorial(shell, "tutorial_recording.md");
  CHECK(shell.run("record --replace captures/smooth -- ./denoise").out ==
        shell.script("./denoise").out);
}

}  // namespace
}  // namespace cldyno
