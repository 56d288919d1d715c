// The messages between the parent and a worker. The samples are built from the structs' own
// definitions, so a new field is covered without any change here.
#include "worker/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "helpers/scratch.hpp"
#include "support/files.hpp"

namespace cldyno {
namespace {

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

// Makes a value of any type in which no member has its default.
struct Sampler {
  // Converts to whatever member it initialises.
  struct Any {
    Sampler* sampler;

    // An optional takes its value through its own constructor.
    template <class T>
    requires(!is_a<T, std::optional>) operator T() const { return sampler->make<T>(); }
  };

  // An aggregate takes as many initialisers as it has members, and no more.
  template <class T, class... Members>
  T make_struct(Members... members) {
    if constexpr (requires { T{members..., Any{}}; }) {
      return make_struct<T>(members..., Any{this});
    } else {
      return T{members...};
    }
  }

  template <class... Alternatives>
  void choose(std::variant<Alternatives...>& variant) {
    std::size_t index = 0;
    ((index++ == alternative % sizeof...(Alternatives) ? void(variant = make<Alternatives>())
                                                       : void()),
     ...);
  }

  template <class T>
  T make() {
    T value{};
    if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, SharedText> ||
                  std::is_same_v<T, SourceCode>) {
      value = std::string("any\0bytes\xFF", 10) + std::to_string(++serial);
    } else if constexpr (std::is_same_v<T, bool> || std::is_enum_v<T>) {
      value = static_cast<T>(1 - static_cast<int>(alternative % 2));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Number>) {
      value = static_cast<T>(++serial % 100 + 1);
    } else if constexpr (is_a<T, std::vector>) {
      // An expression holds expressions.
      if (++depth < 6) value.push_back(make<typename T::value_type>());
      --depth;
    } else if constexpr (is_a<T, std::map>) {
      value.emplace("key", make<typename T::mapped_type>());
    } else if constexpr (is_a<T, std::variant>) {
      choose(value);
    } else {
      value = make_struct<T>();
    }
    return value;
  }

  std::size_t alternative = 0;  // of every variant

  int serial = 0, depth = 0;
};

class Channel {
 public:
  Channel() {
    std::array<int, 2> ends{};
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    near = Descriptor(ends[0]);
    far = Descriptor(ends[1]);
  }

  Descriptor near, far;
};

template <class Message>
std::string bytes_of(const Message& message) {
  const Channel channel;
  REQUIRE(send_message(channel.near.get(), message));
  std::string bytes(1 << 20, '\0');
  bytes.resize(static_cast<std::size_t>(::read(channel.far.get(), bytes.data(), bytes.size())));
  return bytes;
}

// The sender ends after these bytes.
template <class Message>
std::optional<Message> received(std::optional<Message> (*receive)(int), std::string_view bytes) {
  Channel channel;
  write_all(channel.near.get(), bytes);
  channel.near = Descriptor();
  return receive(channel.far.get());
}

template <class Message>
void check_whole(std::optional<Message> (*receive)(int)) {
  for (std::size_t alternative = 0; alternative < 9; ++alternative) {
    Sampler sampler{alternative};
    const std::string sent = bytes_of(sampler.make<Message>());
    CHECK((bytes_of(received(receive, sent).value_or(Message())) == sent));
  }
}

TEST_CASE("every field of a query reaches the worker") { check_whole(receive_query); }

TEST_CASE("every field of a reply reaches the parent") { check_whole(receive_reply); }

TEST_CASE("NaN, infinity and the type of a number survive the wire") {
  Reply reply;
  reply.outcome.result.emplace<SampleResult>().outputs = {{"a", NAN, -HUGE_VAL, 0.1}};
  const OutputSummary output =
      OutcomeOf<SampleResult>(received(receive_reply, bytes_of(reply)).value_or(Reply()).outcome)
          .outputs.at(0);
  CHECK(std::isnan(output.l2_norm));
  CHECK(output.min == -HUGE_VAL);
  CHECK(output.max == 0.1);

  Query query;
  query.job.task.emplace<StartJob>().plan.variables = {{"large", (std::int64_t{1} << 62) + 1},
                                                       {"real", 2.0}};
  CHECK(received(receive_query, bytes_of(query)).value_or(Query()).job.plan()->variables ==
        query.job.plan()->variables);
}

TEST_CASE("a message that is cut or damaged counts as the end of the worker") {
  const std::string whole = bytes_of(Reply());
  REQUIRE(received(receive_reply, whole).has_value());
  for (const std::size_t length : {std::size_t{0}, std::size_t{5}, whole.size() - 1})
    CHECK_FALSE(received(receive_reply, whole.substr(0, length)).has_value());
  for (const char damage : {'\x01', '\xFF'})
    CHECK_FALSE(received(receive_reply, whole.substr(0, 8) + std::string(whole.size() - 8, damage))
                    .has_value());
}

}  // namespace

}  // namespace cldyno
