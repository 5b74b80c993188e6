#include "device/gpu/chosen_methods.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/checked.hpp"
#include "base/statistics.hpp"

namespace clusterbench::gpu {
namespace {

/// The search ends after this much of the GPU's time, once it has two methods to compare.
constexpr double search_seconds = 0.3;
/// A third of the methods go on to the next round, but at least as many as a library has.
constexpr std::size_t finalists = 9;
/// A method that takes this many times as long as the best is not timed again.
constexpr double hopeless = 1.15;
/// A product that is shorter than this runs several times in a turn, until the caches have settled.
constexpr double short_seconds = 0.5e-3;
constexpr std::size_t runs_in_short_turn = 5;

struct Contender {
  int method = 0;
  std::vector<double> seconds;

  /// Ranks that share the GPU make some runs longer, and none shorter.
  [[nodiscard]] double time() const { return summarize(seconds).q1; }
};

/// Times methods as a case will run them, because what precedes a short product changes its time.
class TurnTimer {
 public:
  TurnTimer(Device& device, const Product& product) : queue_(device.queue()), product_(product) {
    for (auto& pair : events_)
      pair = {device.make_event(EventUse::timing), device.make_event(EventUse::timing)};
  }

  /// Adds the times of one turn, unless the method refuses.
  void add_turn(const Method& method, std::vector<double>& seconds) {
    // An untimed run loads the method's code.
    if (!method(product_)) return;
    queue_.pause();
    const auto runs = std::span(events_).first(is_short_ ? runs_in_short_turn : 1);
    for (const auto& [start, stop] : runs) {
      if (!product_.accumulate) poison();
      queue_.record(*start);
      method(product_);
      queue_.record(*stop);
    }
    for (const auto& [start, stop] : runs)
      spent_ += seconds.emplace_back(stop->seconds_since(*start));
    spent_ += seconds.back();  // for the untimed run
    is_short_ = is_short_ || seconds.back() < short_seconds;
    ++turns_;
  }

  [[nodiscard]] int rounds() const { return is_short_ ? 3 : 7; }
  [[nodiscard]] bool is_out_of_time() const { return turns_ >= 2 && spent_ > search_seconds; }

 private:
  void poison() {
    const Block& c = product_.c;
    const std::int64_t elements = (c.rows - 1) * c.stride + c.cols;
    queue_.fill(c.data, std::byte{0xff}, elements * size_of(sum_type(product_.type)));
  }

  Queue& queue_;
  const Product& product_;
  std::array<std::pair<std::unique_ptr<Event>, std::unique_ptr<Event>>, runs_in_short_turn> events_;
  bool is_short_ = false;
  int turns_ = 0;
  double spent_ = 0;
};

void keep_promising(std::vector<Contender>& contenders) {
  std::ranges::stable_sort(contenders, {}, &Contender::time);
  contenders.resize(std::max(contenders.size() / 3, std::min(contenders.size(), finalists)));
  // One run alone may have been held up.
  std::erase_if(contenders, [limit = hopeless * contenders.front().time()](const Contender& one) {
    return one.seconds.size() > 1 && std::ranges::min(one.seconds) > limit;
  });
}

/// The methods take turns, because the first to run meets a cooler GPU. Empty if all refuse.
std::optional<int> fastest_of(Device& device, const std::vector<Method>& methods,
                              const Product& product) {
  std::vector<Contender> contenders;
  contenders.reserve(methods.size());
  for (int method = 0; method < std::ssize(methods); ++method) contenders.push_back({method, {}});
  TurnTimer timer(device, product);
  for (int round = 0; round < timer.rounds() && !timer.is_out_of_time(); ++round) {
    for (Contender& one : contenders) {
      if (round == 0 && timer.is_out_of_time()) break;
      timer.add_turn(at(methods, one.method), one.seconds);
    }
    std::erase_if(contenders, [](const Contender& one) { return one.seconds.empty(); });
    if (contenders.size() < 2) break;
    keep_promising(contenders);
    // The next round goes the other way, so that a clock that sinks or rises favours none.
    std::ranges::sort(contenders, {}, &Contender::method);
    if (round % 2 == 0) std::ranges::reverse(contenders);
  }
  if (contenders.empty()) return std::nullopt;
  return std::ranges::min(contenders, {}, &Contender::time).method;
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
