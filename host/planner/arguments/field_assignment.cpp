// Reading a value such as {mass=1.5,pos=(1,2,3),corners[1].x=2} against a struct's fields.
#include "planner/arguments/structs.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A designator has the form of a declarator, with indices in place of the lengths.
using Designator = std::vector<Field::Part>;

bool is_within(const Field& field, const Designator& place) {
  const auto parts = field.parts();
  return place.size() <= parts.size() &&
         std::ranges::equal(place, std::span(parts).first(place.size()), {}, &Field::Part::name,
                            &Field::Part::name);
}

// Returns the numbers of those of the field's scalars that the indices select.
Shape selected_scalars(const Field& field, Designator place) {
  const auto parts = field.parts();
  place.resize(parts.size());
  Shape selected{0};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Shape& indices = place[i].lengths;
    const Shape& lengths = parts[i].lengths;
    if (indices.size() > lengths.size() ||
        !std::equal(indices.begin(), indices.end(), lengths.begin(), std::less()))
      fail(Exit::usage, "the index {} is outside {}, which has the shape {}", to_text(indices),
           parts[i].name, to_text(lengths));
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      for (const std::int64_t outer : std::exchange(selected, {})) {
        for (std::int64_t index = 0; index < lengths[axis]; ++index) {
          if (axis >= indices.size() || index == indices[axis])
            selected.push_back(outer * lengths[axis] + index);
        }
      }
    }
  }
  return selected;
}

std::vector<Value> flattened(const Value& value) {
  const Expression* list = value.valid_expression();
  if (list == nullptr || list->kind != Expression::Kind::tuple) return {value};
  std::vector<Value> items;
  for (const Expression& item : list->arguments) append(items, flattened({item, value.origin()}));
  return items;
}

class Assigner {
 public:
  Assigner(const std::string& type, const std::vector<Field>& fields)
      : type_(type), fields_(fields) {}

  void assign(Designator place, const Value& value) {
    select_lane(place);
    const auto inside = fields_within(place);
    const auto items = value.braced();
    if (!items) {
      for (const Field& field : inside)
        set(field, selected_scalars(field, place), flattened(value));
      return;
    }
    std::size_t position = 0;
    for (const auto& [name, item] : *items) {
      Designator inner = place;
      if (name.empty()) step_to(position++, inside, inner);
      if (!name.empty()) append(inner, parts_of(name));
      assign(inner, item);
    }
  }

  FieldValues values;

 private:
  // A vector's lane may be named, as in position.y.
  void select_lane(Designator& place) const {
    if (place.size() < 2 || place.back().name.size() != 1) return;
    const std::size_t lane = std::string_view("xyzw").find(place.back().name);
    const Field* field =
        find_named(fields_, join(names_of(std::span(place).first(place.size() - 1)), "."));
    if (field == nullptr || field->type.lanes == 1 || lane == std::string::npos) return;
    place.pop_back();
    place.back().lengths.push_back(static_cast<std::int64_t>(lane));
  }

  [[nodiscard]] std::vector<Field> fields_within(const Designator& place) const {
    std::vector<Field> inside = fields_;
    std::erase_if(inside, [&](const Field& field) { return !is_within(field, place); });
    if (!inside.empty()) return inside;
    const std::string name = join(names_of(place), ".");
    fail(Exit::usage, "{} has no field '{}'{}", type_, name, suggestion(name, names_of(fields_)));
  }

  // An item with no name is the next element of an array, or the next member of a struct.
  void step_to(std::size_t position, const std::vector<Field>& inside, Designator& place) const {
    const std::size_t depth = place.size();
    if (depth > 0 && place.back().lengths.size() < inside.front().parts()[depth - 1].lengths.size())
      return place.back().lengths.push_back(static_cast<std::int64_t>(position));
    std::vector<std::string> members;
    for (const Field& field : inside) {
      if (const auto parts = field.parts();
          parts.size() > depth && !contains(members, parts[depth].name))
        members.push_back(parts[depth].name);
    }
    if (position >= members.size())
      fail(Exit::usage, "there are too many values for {}; name each one's field",
           depth > 0 ? join(names_of(place), ".") : type_);
    place.push_back({members[position], {}});
  }

  void set(const Field& field, const Shape& scalars, const std::vector<Value>& given) {
    if (given.size() != 1 && given.size() != scalars.size())
      fail(Exit::usage, "the field {} takes {} here, not {}", field.name,
           counted(scalars.size(), "value"), given.size());
    const auto count = static_cast<std::size_t>(count_of(field.shape()));
    auto& own = values[field.name];
    if (given.size() == 1 && scalars.size() == count) {
      own = given;
      return;
    }
    own.resize(count, own.empty() ? Value(Number(0), given.front().origin()) : Value(own.front()));
    for (std::size_t i = 0; i < scalars.size(); ++i)
      own[static_cast<std::size_t>(scalars[i])] = given[i % given.size()];
  }

  const std::string& type_;
  const std::vector<Field>& fields_;
};

}  // namespace

FieldValues assign_fields(const std::string& type, const std::vector<Field>& fields,
                          const Value& braced) {
  Assigner assigner(type, fields);
  assigner.assign({}, braced);
  return assigner.values;
}

}  // namespace cldyno
