#include <hip/hip_runtime.h>

#include <array>
#include <bitset>
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <vector>

namespace {

using boost::context::fiber;

constexpr unsigned max_threads = 1024;

struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
};

struct Thread {
  fiber own;
  fiber scheduler;
  bool finished = false;
  unsigned barriers = 0;
  unsigned shuffles = 0;
  // A lane can be one shuffle ahead of the slowest in its warp.
  std::array<int, 2> offered{};
  std::vector<Copy> open_batch;
  std::deque<std::vector<Copy>> batches;
};

// Never destroyed: unwinding a fiber throws on a stack that AddressSanitizer does not know.
auto& threads = *new std::array<Thread, max_threads>;
const std::function<void()>* kernel = nullptr;
unsigned barrier_arrivals = 0;
std::array<unsigned, max_threads / 32> shuffle_arrivals;
bool progressed = false;

[[noreturn]] void die(const char* why) {
  std::fprintf(stderr, "shim: %s\n", why);
  std::abort();
}

Thread& self() { return threads.at(threadIdx.x); }

void yield() {
  Thread& thread = self();
  thread.scheduler = std::move(thread.scheduler).resume();
}

void meet(unsigned& arrivals, unsigned& meetings, unsigned members) {
  ++arrivals;
  ++meetings;
  progressed = true;
  while (arrivals < meetings * members) yield();
}

fiber serve(fiber&& scheduler) {
  self().scheduler = std::move(scheduler);
  for (;;) {
    (*kernel)();
    self().finished = progressed = true;
    yield();
  }
}

// Each thread runs as far ahead as it can, in an order that alternates from block to block, so a
// missing barrier gives a wrong result.
void run_block() {
  static bool backwards = false;
  backwards = !backwards;
  barrier_arrivals = 0;
  shuffle_arrivals.fill(0);
  for (unsigned i = 0; i < blockDim.x; ++i) {
    Thread& thread = threads.at(i);
    thread = {.own = thread.own ? std::move(thread.own) : fiber(serve)};
  }
  for (unsigned running = blockDim.x; running > 0;) {
    progressed = false;
    for (unsigned i = 0; i < blockDim.x; ++i) {
      threadIdx.x = backwards ? blockDim.x - 1 - i : i;
      Thread& thread = self();
      if (thread.finished) continue;
      thread.own = std::move(thread.own).resume();
      if (thread.finished) --running;
    }
    if (!progressed) die("not every thread reached a barrier or a shuffle");
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): HIP's and ASan's names
extern "C" const char* __asan_default_options() {
  return "detect_stack_use_after_return=0:detect_leaks=0";
}

void run_grid(dim3 grid, dim3 block, unsigned shared_bytes, hipStream_t /*stream*/,
              const std::function<void()>& thread) {
  if (grid.x == 0 || block.x == 0 || block.x > max_threads) die("invalid launch");
  std::vector<std::byte> shared(shared_bytes, std::byte{0xa5});
  shared_of_launch = shared.data();
  kernel = &thread;
  gridDim = grid;
  blockDim = block;
  for (unsigned turn = 0; turn < grid.x; ++turn) {
    blockIdx.x = block_order ? block_order(turn, grid.x) : turn;
    run_block();
  }
  kernel = nullptr;
  shared_of_launch = nullptr;
}

void __syncthreads() { meet(barrier_arrivals, self().barriers, blockDim.x); }

int __shfl_xor(int value, int mask, int width) {
  if (width > warpSize || mask >= width) die("a shuffle reaches past its warp");
  const auto lanes = static_cast<unsigned>(warpSize);
  const unsigned slot = self().shuffles % 2;
  self().offered.at(slot) = value;
  meet(shuffle_arrivals.at(threadIdx.x / lanes), self().shuffles, lanes);
  return threads.at(threadIdx.x ^ static_cast<unsigned>(mask)).offered.at(slot);
}

unsigned long long __ballot(bool vote) {
  static std::array<std::array<std::bitset<64>, 2>, max_threads / 32> votes_of_warps;
  const auto lanes = static_cast<unsigned>(warpSize);
  std::bitset<64>& votes = votes_of_warps.at(threadIdx.x / lanes).at(self().shuffles % 2);
  votes[threadIdx.x % lanes] = vote;
  meet(shuffle_arrivals.at(threadIdx.x / lanes), self().shuffles, lanes);
  return votes.to_ullong() & ~0ULL >> (64 - lanes);
}

void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes) {
  std::memset(to, 0xff, bytes);
  self().open_batch.push_back({to, from, bytes});
}

void __pipeline_commit() { self().batches.emplace_back().swap(self().open_batch); }

void __pipeline_wait_prior(std::size_t pending) {
  for (auto& batches = self().batches; batches.size() > pending; batches.pop_front()) {
    for (const Copy& copy : batches.front()) std::memcpy(copy.to, copy.from, copy.bytes);
  }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
