#include "benchmarks/sort/workload.hpp"

#include "benchmarks/sort/bitonic_merge.hpp"
#include "benchmarks/sort/check.hpp"
#include "benchmarks/sort/sample_merge.hpp"

namespace clusterbench {
namespace {

/// One rank's part of a setting.
struct Share {
  explicit Share(const SortSetting& setting)
      : job(setting.job.in(setting.scope)),
        ranks(job.rank_map()),
        range(keys_at(setting.size, job.rank_count, ranks.position_of(job.rank))),
        keys{nullptr, range.size(), setting.type, setting.order},
        merges(job.rank_count > 1),
        samples(merges && setting.algorithm == SortAlgorithm::sample),
        has_spare(merges || !sorts_in_place(setting.kernel)) {}

  JobFacts job;
  RankMap ranks;
  Range range;
  Keys keys;
  bool merges;
  bool samples;
  bool has_spare;
};

class LocalSort : public Workload {
 public:
  LocalSort(Device& device, const SortSetting& setting)
      : device_(device),
        share_(setting),
        source_{setting.distribution, setting.size, setting.job.seed},
        block_(device, share_.keys, share_.has_spare,
               share_.samples ? SampleMerge::slack_bytes(share_.job.rank_count) : 0),
        scratch_(device, device.sorting().scratch_bytes(setting.kernel, share_.keys)),
        sorter_(device.sorting().prepare(setting.kernel, share_.keys, scratch_.data())) {
    profile_.work = sort_work(share_.keys.size);
    LocalSort::reset();
    input_hash_ = tally_of(device, CheckKeys{block_.keys()}).hash;
  }

  void reset() override {
    device_.elements().generate(MakeKeys{block_.keys(), source_, share_.range.begin});
    device_.queue().fill(block_.spare().data, std::byte{0x5a}, block_.spare().size);
  }

  void run() override {
    if (share_.keys.size > 0) block_.now_at(sorter_(block_.keys().data, block_.spare().data));
  }

  [[nodiscard]] Span<std::byte> output() const override { return bytes_of(block_.keys()); }

  Verification verify() override {
    digest_ = digest_keys(device_, block_.keys(), input_hash_);
    std::string fault = check_order(digest_, share_.range.begin);
    if (fault.empty() && !share_.merges) fault = check_together({digest_}, 0, source_.total);
    return {fault, {{"keys", digest_.tally.count}, {"out_of_order", digest_.tally.faults}}};
  }

 protected:
  Device& device_;
  Share share_;
  KeySource source_;
  KeyBlock block_;
  Buffer<std::byte> scratch_;
  Sorter sorter_;
  std::uint64_t input_hash_ = 0;
  KeyDigest digest_;
};

class ClusterSort final : public LocalSort, public Distributed {
 public:
  ClusterSort(Device& device, const SortSetting& setting)
      : LocalSort(device, setting), sorting_(device) {
    profile_.counters = {{"keys", share_.keys.size}};
    const int rank = share_.job.rank;
    if (share_.samples) {
      merge_ = std::make_unique<SampleMerge>(device, block_, setting.size, share_.ranks, rank);
    } else if (share_.merges) {
      merge_ = std::make_unique<BitonicMerge>(device, block_, setting.size, share_.ranks, rank,
                                              least_piece_bytes(share_.job));
    }
  }

  void connect(Fabric& fabric) override {
    comm_ = fabric.connect_all(share_.samples ? Purpose::general : Purpose::pairs);
  }

  void run() override {
    sorting_.clear();
    sorting_.time(device_.queue(), [&] { LocalSort::run(); });
    if (merge_) merge_->run(*comm_);
  }

  std::string verify_together(const Group& world) override {
    const std::vector<KeyDigest> by_rank = world.all_gather_plain(digest_);
    std::vector<KeyDigest> in_order(by_rank.size());
    for (int rank = 0; rank < world.size(); ++rank)
      at(in_order, share_.ranks.position_of(rank)) = at(by_rank, rank);
    return check_together(in_order, share_.ranks.position_of(world.rank()), source_.total);
  }

  [[nodiscard]] Breakdown breakdown(double seconds) const override {
    const double sort = sorting_.seconds();
    const double merge = merge_ ? merge_->merge_seconds() : 0;
    const ClusterMerge::Bytes bytes = merge_ ? merge_->bytes() : ClusterMerge::Bytes{};
    return {{{"sort", sort}, {"exchange", std::max(0.0, seconds - sort - merge)}, {"merge", merge}},
            merge_ ? merge_->transfer_seconds() : 0,
            {{"bytes_sent", bytes.sent},
             {"bytes_received", bytes.received},
             {"bytes_merged", bytes.merged}}};
  }

 private:
  Intervals sorting_;
  std::unique_ptr<ClusterMerge> merge_;
  Communicator* comm_ = nullptr;
};

}  // namespace

std::int64_t least_piece_bytes(const JobFacts& job) {
  return job.shares_devices ? std::numeric_limits<std::int64_t>::max() : usual_least_piece_bytes;
}

std::int64_t sort_bytes_needed(Device& device, const SortSetting& setting) {
  const Share share(setting);
  return share.keys.bytes() * (share.has_spare ? 2 : 1) +
         (share.samples  ? SampleMerge::bytes_needed(share.keys, setting.size, share.job.rank_count)
          : share.merges ? BitonicMerge::bytes_needed(share.keys)
                         : 0) +
         device.sorting().scratch_bytes(setting.kernel, share.keys);
}

std::unique_ptr<Workload> make_sort_workload(Device& device, const SortSetting& setting) {
  if (setting.scope == Scope::local) return std::make_unique<LocalSort>(device, setting);
  return std::make_unique<ClusterSort>(device, setting);
}

}  // namespace clusterbench
