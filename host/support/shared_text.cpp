#include "support/shared_text.hpp"

#include <mutex>
#include <unordered_map>

namespace cldyno {
namespace {

// A TextPool finds the texts that are in use. Each key views the text that its value points to.
struct TextPool {
  std::mutex lock;
  std::unordered_map<std::string_view, std::weak_ptr<const std::string>> texts;
};

}  // namespace

SharedText::SharedText(std::string text) {
  // Every text holds the pool too, since a static object's text may outlive this variable.
  static const auto pool = std::make_shared<TextPool>();
  const std::lock_guard guard(pool->lock);
  if (const auto known = pool->texts.find(text); known != pool->texts.end()) {
    text_ = known->second.lock();
    if (text_) return;
    pool->texts.erase(known);  // another thread is about to delete it
  }
  const auto release = [from = pool](const std::string* unused) {
    const std::unique_ptr<const std::string> deleted(unused);
    const std::lock_guard releasing(from->lock);
    const auto known = from->texts.find(*unused);
    if (known != from->texts.end() && known->second.expired()) from->texts.erase(known);
  };
  text_ = {new std::string(std::move(text)), release};
  pool->texts.emplace(*text_, text_);
}

}  // namespace cldyno
