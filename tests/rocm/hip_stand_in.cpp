// Stands in for the HIP runtime under LD_PRELOAD, so that ROCm's real libraries run their host code
// without a card. It presents one MI300X, whose memory is the host's. Copies happen at once.
// Kernels are skipped, after the checks that the runtime makes of a launch.
//
//   STAND_IN_ARCHITECTURE another one than gfx942, for a library that has no code for that
//   STAND_IN_MEMORY  the card's bytes
//   STAND_IN_COUNT   what a library gets when it reads one integer back, which a kernel would have
//                    counted (default 0)
//   STAND_IN_OFFSETS if 1, the first integer of an array reads as 0, for counts that are a
//   difference
#include <hip/hip_runtime_api.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int most_threads = 1024;
constexpr int shared_bytes = 64 << 10;

std::size_t setting(const char* name, std::size_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : usual;
}

struct Memory {
  std::mutex lock;
  std::map<const char*, std::size_t> blocks;
  std::size_t total = setting("STAND_IN_MEMORY", std::size_t{192} << 30);
  std::size_t used = 0;
};

// Never destroyed, because the libraries free memory as the process ends.
Memory& memory = *new Memory;

/// The bytes from `pointer` to the end of its allocation, or 0 if it is not on the card.
std::size_t room_after(const void* pointer) {
  const std::scoped_lock hold(memory.lock);
  const auto* place = static_cast<const char*>(pointer);
  auto block = memory.blocks.upper_bound(place);
  if (block == memory.blocks.begin()) return 0;
  const char* end = (--block)->first + block->second;
  return place < end ? static_cast<std::size_t>(end - place) : 0;
}

bool is_valid(const void* pointer, std::size_t bytes) {
  const std::size_t room = room_after(pointer);
  return pointer != nullptr && (room == 0 || bytes <= room);
}

struct Launch {
  dim3 grid, block;
  std::size_t shared;
  hipStream_t stream;
};

thread_local Launch pending;
thread_local hipError_t last_error = hipSuccess;

hipError_t fail(hipError_t error) { return last_error = error; }

template <typename T, typename Value>
hipError_t give(T* to, Value value) {
  *to = static_cast<T>(value);
  return hipSuccess;
}

/// For streams, modules and the like, which need only be distinct and not null.
template <typename Handle>
hipError_t give_handle(Handle* to) {
  return give(to, reinterpret_cast<Handle>(new char));
}

hipError_t check_launch(dim3 block, std::size_t shared, std::uint64_t x, std::uint64_t y,
                        std::uint64_t z) {
  const auto fits = [](std::uint64_t threads) { return threads > 0 && threads <= UINT32_MAX; };
  if (!fits(x) || !fits(y) || !fits(z)) return fail(hipErrorInvalidConfiguration);
  if (block.x * block.y * block.z > most_threads || shared > shared_bytes) {
    return fail(hipErrorInvalidValue);
  }
  return hipSuccess;
}

hipDeviceProp_t card() {
  hipDeviceProp_t card{};
  std::strcpy(card.name, "AMD Instinct MI300X");
  const char* architecture = std::getenv("STAND_IN_ARCHITECTURE");
  std::snprintf(card.gcnArchName, sizeof card.gcnArchName, "%s",
                architecture != nullptr ? architecture : "gfx942:sramecc+:xnack-");
  std::memcpy(card.uuid.bytes, "0123456789abcdef", sizeof card.uuid.bytes);
  card.major = 9;
  card.minor = 4;
  card.pciBusID = 0xc1;
  card.totalGlobalMem = memory.total;
  card.multiProcessorCount = 304;
  card.warpSize = 64;
  card.clockRate = 2'100'000;
  card.memoryClockRate = 1'300'000;
  card.memoryBusWidth = 8192;
  card.l2CacheSize = 4 << 20;
  card.regsPerBlock = 64 << 10;
  card.sharedMemPerBlock = card.sharedMemPerBlockOptin = shared_bytes;
  card.maxSharedMemoryPerMultiProcessor = shared_bytes;
  card.maxThreadsPerBlock = most_threads;
  card.maxThreadsPerMultiProcessor = 2 * most_threads;
  for (int& threads : card.maxThreadsDim) threads = most_threads;
  card.maxGridSize[0] = INT32_MAX;
  card.maxGridSize[1] = card.maxGridSize[2] = 1 << 16;
  card.asyncEngineCount = 8;
  card.concurrentKernels = card.cooperativeLaunch = card.memoryPoolsSupported = 1;
  return card;
}

}  // namespace

extern "C" {

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
hipError_t hipExtGetLastError() { return hipGetLastError(); }
hipError_t hipPeekAtLastError() { return last_error; }

hipError_t hipGetDeviceCount(int* count) { return give(count, 1); }
hipError_t hipGetDevice(int* device) { return give(device, 0); }
hipError_t hipSetDevice(int device) {
  return device == 0 ? hipSuccess : fail(hipErrorInvalidDevice);
}
hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipDriverGetVersion(int* version) { return give(version, HIP_VERSION); }
hipError_t hipRuntimeGetVersion(int* version) { return give(version, HIP_VERSION); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* to, int) { return give(to, card()); }
hipError_t hipDeviceGetUuid(hipUUID* to, hipDevice_t) { return give(to, card().uuid); }

hipError_t hipDeviceGetPCIBusId(char* text, int size, int) {
  std::snprintf(text, static_cast<std::size_t>(size), "0000:%02x:00.0", card().pciBusID);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* to, hipDeviceAttribute_t which, int) {
  const hipDeviceProp_t facts = card();
  const std::map<hipDeviceAttribute_t, int> known{
      {hipDeviceAttributeAsicRevision, facts.asicRevision},
      {hipDeviceAttributeAsyncEngineCount, facts.asyncEngineCount},
      {hipDeviceAttributeClockRate, facts.clockRate},
      {hipDeviceAttributeConcurrentKernels, facts.concurrentKernels},
      {hipDeviceAttributeCooperativeLaunch, facts.cooperativeLaunch},
      {hipDeviceAttributeEccEnabled, facts.ECCEnabled},
      {hipDeviceAttributeIntegrated, facts.integrated},
      {hipDeviceAttributeL2CacheSize, facts.l2CacheSize},
      {hipDeviceAttributeMaxGridDimX, facts.maxGridSize[0]},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, shared_bytes},
      {hipDeviceAttributeMaxThreadsPerBlock, most_threads},
      {hipDeviceAttributeMemoryBusWidth, facts.memoryBusWidth},
      {hipDeviceAttributeMemoryClockRate, facts.memoryClockRate},
      {hipDeviceAttributeMemoryPoolsSupported, facts.memoryPoolsSupported},
      {hipDeviceAttributeMultiprocessorCount, facts.multiProcessorCount},
      {hipDeviceAttributePhysicalMultiProcessorCount, facts.multiProcessorCount},
      {hipDeviceAttributeSharedMemPerBlockOptin, shared_bytes},
      {hipDeviceAttributeUnifiedAddressing, 1},
      {hipDeviceAttributeWarpSize, facts.warpSize}};
  return known.contains(which) ? give(to, known.at(which)) : fail(hipErrorInvalidValue);
}

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock hold(memory.lock);
  *free = memory.total - memory.used;
  return give(total, memory.total);
}

hipError_t hipMalloc(void** to, std::size_t bytes) {
  const std::scoped_lock hold(memory.lock);
  *to = nullptr;
  if (bytes == 0) return hipSuccess;
  if (bytes > memory.total - memory.used) return fail(hipErrorOutOfMemory);
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (block == MAP_FAILED) return fail(hipErrorOutOfMemory);
  memory.used += memory.blocks[static_cast<char*>(block)] = bytes;
  return give(to, block);
}

hipError_t hipFree(void* pointer) {
  if (pointer == nullptr) return hipSuccess;
  const std::scoped_lock hold(memory.lock);
  const auto block = memory.blocks.extract(static_cast<char*>(pointer));
  if (block.empty()) return fail(hipErrorInvalidValue);
  memory.used -= block.mapped();
  munmap(pointer, block.mapped());
  return hipSuccess;
}

hipError_t hipMallocAsync(void** to, std::size_t bytes, hipStream_t) {
  return hipMalloc(to, bytes);
}
hipError_t hipFreeAsync(void* pointer, hipStream_t) { return hipFree(pointer); }
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int) { return give_handle(pool); }
hipError_t hipMemPoolTrimTo(hipMemPool_t, std::size_t) { return hipSuccess; }
hipError_t hipHostRegister(void*, std::size_t, unsigned) { return hipSuccess; }
hipError_t hipHostUnregister(void*) { return hipSuccess; }

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* to, const void* pointer) {
  *to = {};
  return give(&to->type, room_after(pointer) > 0 ? hipMemoryTypeDevice : hipMemoryTypeUnregistered);
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  if (bytes == 0) return hipSuccess;
  if (!is_valid(to, bytes) || !is_valid(from, bytes)) return fail(hipErrorInvalidValue);
  static const std::uint64_t count = setting("STAND_IN_COUNT", 0);
  const bool is_count = kind == hipMemcpyDeviceToHost && (bytes == 4 || bytes == 8);
  static const bool has_offsets = setting("STAND_IN_OFFSETS", 0) == 1;
  constexpr std::uint64_t zero = 0;
  const bool is_first =
      has_offsets && room_after(static_cast<const char*>(from) - 1) != room_after(from) + 1;
  std::memmove(to, !is_count ? from : is_first ? &zero : &count, bytes);
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                          hipStream_t) {
  return hipMemcpy(to, from, bytes, kind);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                               hipStream_t) {
  return hipMemcpy(to, from, bytes, kind);
}

hipError_t hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t pitch,
                            std::size_t width, std::size_t height, hipMemcpyKind kind,
                            hipStream_t) {
  if (width > to_pitch || width > pitch) return fail(hipErrorInvalidPitchValue);
  hipError_t status = hipSuccess;
  for (std::size_t row = 0; row < height && status == hipSuccess; ++row) {
    status = hipMemcpy(static_cast<char*>(to) + row * to_pitch,
                       static_cast<const char*>(from) + row * pitch, width, kind);
  }
  return status;
}

hipError_t hipMemsetAsync(void* to, int value, std::size_t bytes, hipStream_t) {
  if (bytes == 0) return hipSuccess;
  if (!is_valid(to, bytes)) return fail(hipErrorInvalidValue);
  std::memset(to, value, bytes);
  return hipSuccess;
}

hipError_t hipMemset(void* to, int value, std::size_t bytes) {
  return hipMemsetAsync(to, value, bytes, nullptr);
}

hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 1;
  return give(highest, -1);
}
hipError_t hipStreamCreateWithPriority(hipStream_t* to, unsigned, int) { return give_handle(to); }
hipError_t hipStreamDestroy(hipStream_t) { return hipSuccess; }
hipError_t hipStreamQuery(hipStream_t) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return hipSuccess; }
int hipGetStreamDeviceId(hipStream_t) { return 0; }

hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* to) {
  return give(to, hipStreamCaptureStatusNone);
}

hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t function, void* argument) {
  function(argument);
  return hipSuccess;
}

struct ihipEvent_t {
  Clock::time_point time;
};

hipError_t hipEventCreateWithFlags(hipEvent_t* to, unsigned) { return give(to, new ihipEvent_t); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  return give(&event->time, Clock::now());
}
hipError_t hipEventQuery(hipEvent_t) { return hipSuccess; }
hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }

hipError_t hipEventElapsedTime(float* to, hipEvent_t start, hipEvent_t end) {
  return give(to, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}

// The compiler calls these five for a program's own kernels.
void** __hipRegisterFatBinary(const void*) { return new void*; }
void __hipUnregisterFatBinary(void** handle) { delete handle; }
void __hipRegisterFunction() {}
void __hipRegisterVar() {}
void __hipRegisterManagedVar() {}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared,
                                      hipStream_t stream) {
  return give(&pending, Launch{grid, block, shared, stream});
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared,
                                     hipStream_t* stream) {
  *grid = pending.grid;
  *block = pending.block;
  *shared = pending.shared;
  return give(stream, pending.stream);
}

hipError_t hipLaunchKernel(const void*, dim3 grid, dim3 block, void**, std::size_t shared,
                           hipStream_t) {
  return check_launch(block, shared, std::uint64_t{grid.x} * block.x,
                      std::uint64_t{grid.y} * block.y, std::uint64_t{grid.z} * block.z);
}

// rocBLAS and hipBLASLt load their products from files.
hipError_t hipModuleLoad(hipModule_t* to, const char*) { return give_handle(to); }
hipError_t hipModuleLoadData(hipModule_t* to, const void*) { return give_handle(to); }
hipError_t hipModuleUnload(hipModule_t) { return hipSuccess; }
hipError_t hipModuleGetFunction(hipFunction_t* to, hipModule_t, const char*) {
  return give_handle(to);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t, unsigned x, unsigned y, unsigned z,
                                    unsigned block_x, unsigned block_y, unsigned block_z,
                                    std::size_t shared) {
  return check_launch({block_x, block_y, block_z}, shared, x, y, z);
}

}  // extern "C"
