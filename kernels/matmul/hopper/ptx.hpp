// Hopper's instructions, one function each. Addresses of 32 bits are in shared memory.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "kernels/data/element_type.hpp"
#include "kernels/matmul/hopper/layout.hpp"

namespace clusterbench::kernels::hopper::ptx {

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

// Registers and clusters

template <int Count>
__device__ void lower_registers_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
__device__ void raise_registers_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Shows the cluster the barriers that this thread has made, once it arrives.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void arrive_in_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

/// Waits until all threads of the cluster have arrived.
__device__ inline void await_cluster() {
  asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
}

/// Unlike __syncthreads, it lets the warps wait at different places in the code.
__device__ inline void synchronize_block() { asm volatile("barrier.sync 0;" ::: "memory"); }

/// Waits for one other warp. Each pair has a number of its own, below 15.
__device__ inline void synchronize_pair(int pair) {
  asm volatile("barrier.sync.aligned %0, 64;" ::"r"(pair + 1) : "memory");
}

// Barriers in shared memory

__device__ inline void make_barrier(std::uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/// The phase then also waits for copies of `bytes` in all.
__device__ inline void arrive_expecting(std::uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ inline std::uint32_t address_in_block(std::uint32_t address, int block_in_cluster) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block_in_cluster));
  return address;
}

/// At a barrier in any block of the cluster.
__device__ inline void arrive(std::uint32_t barrier) {
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/// Stores 16 bytes in another block of the cluster, whose barrier counts them.
template <typename S>
__device__ void send(std::uint32_t to, const S* values, std::uint32_t barrier) {
  if constexpr (sizeof(S) == 8) {
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%2, %3}, [%1];" ::
            "r"(to),
        "r"(barrier), "d"(values[0]), "d"(values[1])
        : "memory");
  } else {
    const auto bits = [&](int i) { return __builtin_bit_cast(int, values[i]); };
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%2, %3, %4, %5}, "
        "[%1];" ::"r"(to),
        "r"(barrier), "r"(bits(0)), "r"(bits(1)), "r"(bits(2)), "r"(bits(3))
        : "memory");
  }
}

/// As `await_phase` on a new barrier, but it also shows what other blocks have sent.
__device__ inline void await_sent(std::uint32_t barrier) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 over, "
      "[%0], 0;"
      "@!over bra again; }" ::"r"(barrier)
      : "memory");
}

/// Waits until the phase of that parity is over. On a new barrier, parity 1 is.
__device__ inline void await_phase(std::uint32_t barrier, int parity) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
      "@!over bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// The tensor copy engine. It reads zeros outside a matrix. It writes whole pieces of 16 bytes, so
// also to the padding that completes the last piece of a row.

__device__ inline void prefetch(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

__device__ inline void load_box(std::uint32_t to, const CUtensorMap& map, int x, int y,
                                std::uint32_t barrier, CachePolicy policy) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
      "l"(&map), "r"(x), "r"(y), "r"(barrier), "l"(static_cast<std::uint64_t>(policy))
      : "memory");
}

/// To the same address, and with the same barrier, in each block of the cluster that has a bit in
/// `receivers`.
__device__ inline void multicast_box(std::uint32_t to, const CUtensorMap& map, int x, int y,
                                     std::uint32_t barrier, std::uint16_t receivers,
                                     CachePolicy policy) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5, %6;" ::"r"(to),
      "l"(&map), "r"(x), "r"(y), "r"(barrier), "h"(receivers),
      "l"(static_cast<std::uint64_t>(policy))
      : "memory");
}

/// The compiler would merge plain stores of different registers, by way of further registers.
template <typename S>
__device__ void store_shared(std::uint32_t to, S value) {
  asm volatile("st.shared.b32 [%0], %1;" ::"r"(to), "r"(__builtin_bit_cast(int, value)) : "memory");
}

template <typename S>
__device__ void store_shared(std::uint32_t to, S first, S second) {
  asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(to), "r"(__builtin_bit_cast(int, first)),
               "r"(__builtin_bit_cast(int, second))
               : "memory");
}

/// Completes this thread's accesses to shared memory before the copy engine's later ones.
__device__ inline void fence_shared() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void store_box(const CUtensorMap& map, int x, int y, std::uint32_t from,
                                 CachePolicy policy) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group.L2::cache_hint [%0, {%1, %2}], [%3], "
      "%4;"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(x), "r"(y), "r"(from), "l"(static_cast<std::uint64_t>(policy))
      : "memory");
}

__device__ inline void add_box(const CUtensorMap& map, int x, int y, std::uint32_t from) {
  asm volatile(
      "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(x), "r"(y), "r"(from)
      : "memory");
}

/// Waits until this thread's stored boxes have left shared memory, all but the newest `Pending`.
template <int Pending>
__device__ void await_stored_boxes() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// The matrix cores

/// sums (16 by 8) += a (16 by 8) b (8 by 8), each spread over the warp.
__device__ inline void mma(double (&sums)[4], const double (&a)[4], const double (&b)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

__device__ inline void open_wgmma_batch() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void close_wgmma_batch() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
__device__ void await_wgmma_batches() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from reading a sum before the wait that precedes this call.
__device__ inline void settle(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
__device__ inline void settle(std::int32_t& sum) { asm volatile("" : "+r"(sum)::"memory"); }

inline constexpr int most_sums = 128;

// An asm statement has to spell out each of its sums. It is given all 128, and LIST_N names those
// of a tile that is N wide. The others take no registers.
// clang-format off
#define SUMS_4(kind, i) kind(sums[i]), kind(sums[(i) + 1]), kind(sums[(i) + 2]), kind(sums[(i) + 3])
#define SUMS_16(kind, i) SUMS_4(kind, i), SUMS_4(kind, (i) + 4), SUMS_4(kind, (i) + 8), SUMS_4(kind, (i) + 12)
#define SUMS_64(kind, i) SUMS_16(kind, i), SUMS_16(kind, (i) + 16), SUMS_16(kind, (i) + 32), SUMS_16(kind, (i) + 48)
#define LIST_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define LIST_32 LIST_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define LIST_48 LIST_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define LIST_64 LIST_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define LIST_80 LIST_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define LIST_96 LIST_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define LIST_112 LIST_96 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define LIST_128 LIST_112 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define LIST_144 LIST_128 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define LIST_160 LIST_144 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define LIST_176 LIST_160 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define LIST_192 LIST_176 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define LIST_208 LIST_192 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define LIST_224 LIST_208 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define LIST_240 LIST_224 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define LIST_256 LIST_240 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define WGMMA_IF(cols, depth_and_types, kind, options)                                            \
  if constexpr (Cols == (cols))                                                                   \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %130, 0; wgmma.mma_async.sync.aligned.m64n"  \
               #cols depth_and_types " {" LIST_##cols "}, %128, %129, keep" options "; }"         \
               : SUMS_64(kind, 0), SUMS_64(kind, 64) : "l"(a), "l"(b), "r"(int{keep}));
#define WGMMA(...) {                                                                              \
  WGMMA_IF(16, __VA_ARGS__) WGMMA_IF(32, __VA_ARGS__) WGMMA_IF(48, __VA_ARGS__)                   \
  WGMMA_IF(64, __VA_ARGS__) WGMMA_IF(80, __VA_ARGS__) WGMMA_IF(96, __VA_ARGS__)                   \
  WGMMA_IF(112, __VA_ARGS__) WGMMA_IF(128, __VA_ARGS__) WGMMA_IF(144, __VA_ARGS__)                \
  WGMMA_IF(160, __VA_ARGS__) WGMMA_IF(176, __VA_ARGS__) WGMMA_IF(192, __VA_ARGS__)                \
  WGMMA_IF(208, __VA_ARGS__) WGMMA_IF(224, __VA_ARGS__) WGMMA_IF(240, __VA_ARGS__)                \
  WGMMA_IF(256, __VA_ARGS__) }

/// Starts sums (64 by `Cols`) = a b, plus the old sums if `keep`. `a` and `b` are descriptors.
template <typename T, int Cols>
__device__ void wgmma(Sum<T> (&sums)[most_sums], std::uint64_t a, std::uint64_t b, bool keep) {
  // The options negate and transpose neither operand.
  if constexpr (std::is_same_v<T, Tf32>) WGMMA("k8.f32.tf32.tf32", "+f", ", 1, 1")
  if constexpr (std::is_same_v<T, F16>) WGMMA("k16.f32.f16.f16", "+f", ", 1, 1, 0, 0")
  if constexpr (std::is_same_v<T, Bf16>) WGMMA("k16.f32.bf16.bf16", "+f", ", 1, 1, 0, 0")
  if constexpr (std::is_same_v<T, Fp8>) WGMMA("k32.f32.e4m3.e4m3", "+f", ", 1, 1")
  if constexpr (std::is_same_v<T, std::int8_t>) WGMMA("k32.s32.s8.s8", "+r", "")
}
// clang-format on

}  // namespace clusterbench::kernels::hopper::ptx
