#include "device/gpu/chosen_methods.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/statistics.hpp"

namespace clusterbench::gpu {
namespace {

/// The search ends after this much of the GPU's time, once it has two methods to compare.
constexpr double search_seconds = 0.3;
constexpr int rounds = 7;
/// A method that takes this many times as long as the best is not timed again.
constexpr double hopeless = 1.15;
/// The host can queue this many timings during one pause.
constexpr int most_at_once = 8;

struct Contender {
  int method = 0;
  std::unique_ptr<Event> start;
  std::unique_ptr<Event> stop;
  std::vector<double> seconds;

  /// Ranks that share the GPU make some runs longer, and none shorter.
  [[nodiscard]] double time() const { return summarize(seconds).q1; }
};

/// The methods take turns, because the first to run meets a cooler GPU. Empty if all refuse.
std::optional<int> fastest_of(Device& device, const std::vector<Method>& methods,
                              const Product& product) {
  Queue& queue = device.queue();
  std::vector<Contender> contenders;
  contenders.reserve(methods.size());
  for (int method = 0; method < std::ssize(methods); ++method) {
    contenders.push_back(
        {method, device.make_event(EventUse::timing), device.make_event(EventUse::timing)});
  }
  const auto fastest = [&] { return std::ranges::min_element(contenders, {}, &Contender::time); };
  double spent = 0;
  int timings = 0;
  for (int round = 0; round < rounds && spent < search_seconds; ++round) {
    for (auto next = contenders.begin(); next != contenders.end();) {
      if (round == 0 && timings >= 2 && spent > search_seconds) break;
      // Long products are timed one by one, so that the search can end in time.
      const bool are_short = timings > 0 && spent / timings * most_at_once < search_seconds / 10;
      std::vector<Contender*> queued;
      queue.pause();
      for (; next != contenders.end() && std::ssize(queued) < (are_short ? most_at_once : 1);
           ++next) {
        // An untimed run brings the method's code into the caches.
        if (!at(methods, next->method)(product)) continue;
        queue.record(*next->start);
        at(methods, next->method)(product);
        queue.record(*next->stop);
        queued.push_back(&*next);
      }
      for (Contender* timed : queued)
        spent += 2 * timed->seconds.emplace_back(timed->stop->seconds_since(*timed->start));
      timings += static_cast<int>(queued.size());
    }
    std::erase_if(contenders, [](const Contender& one) { return one.seconds.empty(); });
    if (contenders.size() < 2) break;
    // In the first round, the loading of code can hold the host up.
    if (round == 0) continue;
    std::erase_if(contenders, [limit = hopeless * fastest()->time()](const Contender& one) {
      return std::ranges::min(one.seconds) > limit;
    });
  }
  return contenders.empty() ? std::nullopt : std::optional(fastest()->method);
}

}  // namespace

ChosenMethods::ChosenMethods(Device& device, MethodSource source)
    : device_(device), source_(std::move(source)) {}

void ChosenMethods::find_fastest(const Product& product) {
  if (const auto known = menus_.find(key_of(product)); known != menus_.end())
    return choose(product, known->second.methods, *known->second.chosen);
  const std::vector<Method> methods = source_.methods_for(product);
  if (methods.size() == 1 && !source_.may_refuse) return choose(product, methods, 0);
  const std::optional<int> fastest = fastest_of(device_, methods, product);
  if (!fastest) throw refusal(product);
  choose(product, methods, *fastest);
}

void ChosenMethods::multiply(const Product& product) {
  if (const auto known = menus_.find(key_of(product)); known != menus_.end()) {
    if (!at(known->second.methods, *known->second.chosen)(product)) throw refusal(product);
    return;
  }
  const std::vector<Method> methods = source_.methods_for(product);
  for (int method = 0; method < std::ssize(methods); ++method) {
    if (at(methods, method)(product)) return choose(product, methods, method);
  }
  throw refusal(product);
}

void ChosenMethods::choose(const Product& product, std::vector<Method> methods, int chosen) {
  const std::string problem = fmt::format("{} of {} by {} {}", fmt::join(key_of(product), " "),
                                          methods.size(), source_.name, source_.version);
  menus_[key_of(product)] = {std::move(methods), &device_.methods().propose(problem, chosen)};
}

Unsupported ChosenMethods::refusal(const Product& product) const {
  return Unsupported(fmt::format("{} has no {} product of this shape for {}", source_.name,
                                 name_of(product.type), device_.facts().architecture.value_or("")));
}

}  // namespace clusterbench::gpu
