// Finding the names of a struct's members in the source. A compiler can be asked for a member's
// type and offset, but not for its name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "source/program_code.hpp"

namespace cldyno {

// A Guard holds the directives that open and close the #if groups around a declaration.
struct Guard {
  std::string open, close;
};

class StructMembers {
 public:
  // A Leaf is a member that is no struct or union, at any depth.
  struct Leaf {
    std::string designator;  // "corners[0].weight"
    Guard guard;
  };

  explicit StructMembers(const ProgramCode& code);

  // Returns the leaves of every definition of the type, or nothing if its members are not known.
  // The guards decide which of them exist.
  [[nodiscard]] std::vector<Leaf> leaves_of(const std::string& type) const;

 private:
  // A Declaration gives a name to a type, as a member, a typedef, a tag or a macro does.
  struct Declaration {
    std::string name, type;
    std::size_t rank = 0;  // how many pairs of brackets follow the name
    Guard guard;
  };
  class Parser;

  void collect(const Declaration& declaration, Leaf leaf, int depth,
               std::vector<Leaf>& leaves) const;

  std::multimap<std::string, Declaration> aliases_;
  // By a made-up name, which no identifier can be.
  std::map<std::string, std::vector<Declaration>> bodies_;
};

}  // namespace cldyno
