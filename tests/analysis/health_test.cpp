#include "analysis/rules/rule.hpp"
#include "support/clusters.hpp"

namespace clusterbench::test {
namespace {

/// Nodes of two H100s and three ports. No node uses the last port, and all counters are old.
Report healthy_nodes(int nodes) {
  Report report = cluster_of(2 * nodes, 2);
  for (RankInfo& rank : report.ranks) {
    make_h100(rank);
    rank.device.pci = fmt::format("0000:{}b:00.0", 1 + rank.rank % 2);
    rank.health = {.identity = {{"serial", "S" + std::to_string(rank.rank)}, {"vbios", "96.1"}},
                   .counters = {{{"fabric_errors", 1e6}, {"pcie_replays", 1e6}}},
                   .fabric_links_up = 18,
                   .fabric_links_down = 0};
    if (rank.rank % 2 != 0) continue;
    const auto port = [](const char* name, const char* state) {
      return NetworkPort{.name = name,
                         .state = state,
                         .firmware = "28.1",
                         .bits_per_s = 400e9,
                         .width = 4,
                         .counters = {{{"link_downed", 12}, {"symbol_error", 1e4}}}};
    };
    rank.node_health = {
        .ports = {{port("a:1", "ACTIVE"), port("b:1", "ACTIVE"), port("c:1", "DOWN")}}};
  }
  return report;
}

template <typename Spoil>
std::vector<std::string> verdict_with(Spoil spoil, int nodes = 3) {
  Report report = healthy_nodes(nodes);
  spoil(report);
  return verdict(report);
}

/// Of the node n1.
NetworkPort& port(Report& report, std::size_t index) {
  return report.ranks[2].node_health->ports->at(index);
}

TEST(Health, OldCountsAndUnusedPortsAccuseNobody) {
  for (const int nodes : {1, 2, 9}) EXPECT_THAT(verdict(healthy_nodes(nodes)), IsEmpty());
  EXPECT_THAT(
      verdict_with([](Report& report) { std::swap(port(report, 0).state, port(report, 2).state); }),
      IsEmpty());
}

TEST(Health, ACounterThatWasResetHasNoGrowth) {
  Counters now{{{"reset", 2}, {"grown", 9}, {"new", 4}}};
  now.note_growth_since({{{"reset", 7}, {"grown", 7}}});
  EXPECT_EQ(now.growth, (Numbers{{"grown", 2}}));
}

TEST(Health, APortIsHeldAgainstTheSamePortOfOtherNodes) {
  const auto fails = ElementsAre("network-card failure n1 2,3");
  for (const int nodes : {2, 5}) {
    EXPECT_THAT(verdict_with([](Report& report) { port(report, 1).state = "DOWN"; }, nodes), fails);
    EXPECT_THAT(verdict_with([](Report& report) { port(report, 1).bits_per_s = 200e9; }, nodes),
                fails);
    EXPECT_THAT(
        verdict_with([](Report& report) { report.ranks[2].node_health->ports.reset(); }, nodes),
        fails);
  }
  EXPECT_THAT(verdict_with([](Report& report) { port(report, 0).firmware = "27.0"; }),
              ElementsAre("mismatch warning n1 2,3"));
  EXPECT_THAT(verdict_with([](Report& report) { report.run.ports_per_node = 3; }, 1),
              ElementsAre("network-card failure n0 0,1"));
}

TEST(Health, ALinkThatIsDownAlwaysCountsWhereTheModelUsesThemAll) {
  Report report = healthy_nodes(1);
  report.ranks[1].health->fabric_links_up = 17;
  report.ranks[1].health->fabric_links_down = 1;
  judge(report);
  EXPECT_THAT(verdict(report), ElementsAre("fabric-link failure n0 1"));
  EXPECT_THAT(report.findings[0].message,
              HasSubstr("serial S1: 1 of its 18 links to other GPUs is down"));
  report.ranks[0].health =
      report.ranks[1].health = {{.fabric_links_up = 14, .fabric_links_down = 4}};
  EXPECT_EQ(verdict(report).size(), 2);
}

/// The ranks that are named on a node whose GPUs have so many of `links` up.
std::vector<int> named_with(const char* model, int links, const std::vector<int>& up) {
  Report report = cluster_of(narrow<int>(up.size()));
  for (RankInfo& rank : report.ranks) {
    rank.device.name = model;
    rank.health = {.fabric_links_up = at(up, rank.rank),
                   .fabric_links_down = links - at(up, rank.rank)};
  }
  judge(report);
  std::vector<int> ranks;
  ranks.reserve(report.findings.size());
  for (const Finding& finding : report.findings) ranks.push_back(finding.ranks.at(0));
  return ranks;
}

TEST(Health, ADeadLinkOfAnyModelShowsBesideItsSiblings) {
  for (const char* model :
       {"NVIDIA GH200 120GB", "NVIDIA H800", "NVIDIA H20", "NVIDIA GB300", "Future"})
    EXPECT_THAT(named_with(model, 18, {18, 17, 18, 18}), ElementsAre(1)) << model;
  EXPECT_THAT(named_with("Tesla V100-SXM2-32GB", 6, {6, 4, 6, 6}), ElementsAre(1));
  EXPECT_THAT(named_with("Future", 18, {12, 12, 0, 12}), ElementsAre(2));
  EXPECT_THAT(named_with("NVIDIA H100 NVL", 18, {11, 11}), ElementsAre(0, 1));
}

TEST(Health, LinksThatAreDownByDesignAccuseNobody) {
  EXPECT_THAT(named_with("NVIDIA H100 NVL", 18, {12, 12}), IsEmpty());
  EXPECT_THAT(named_with("NVIDIA A100 80GB PCIe", 12, {12, 12, 0}), IsEmpty());
  EXPECT_THAT(named_with("NVIDIA A100 80GB PCIe", 12, {12, 12, 0, 0}), IsEmpty());
  EXPECT_THAT(named_with("NVIDIA A800-SXM4-80GB", 12, {8, 8, 8, 8}), IsEmpty());
  EXPECT_THAT(named_with("NVIDIA H100 80GB HBM3", 18, {0}), IsEmpty());
}

TEST(Health, PortsAreMatchedWhateverTheirNames) {
  Dice dice(31);
  for (int trial = 0; trial < 100; ++trial) {
    Report report = healthy_nodes(static_cast<int>(dice.roll(2, 5)));
    for (RankInfo& rank : report.ranks) {
      if (!rank.node_health) continue;
      std::vector<NetworkPort>& ports = *rank.node_health->ports;
      ports.push_back({.state = "ACTIVE", .firmware = "22.3", .bits_per_s = 100e9});
      std::ranges::rotate(ports, ports.begin() + dice.roll(0, 3));
      for (std::size_t i = 0; i < ports.size(); ++i) ports[i].name = fmt::format("mlx5_{}:1", i);
    }
    ASSERT_THAT(verdict(report), IsEmpty());
    std::ranges::find(*report.ranks[2].node_health->ports, 100e9, &NetworkPort::bits_per_s)
        ->bits_per_s = 50e9;
    ASSERT_THAT(verdict(report), Contains("network-card failure n1 2,3"));
  }
}

TEST(Health, ReplaysAreLimitedForEachMinute) {
  const auto with = [](double replays, double minutes) {
    return verdict_with([&](Report& report) {
      report.ranks[0].node_health->watched_seconds = 60 * minutes;
      report.ranks[1].health->counters.growth["pcie_replays"] = replays;
    });
  };
  EXPECT_THAT(with(5, 0.1), IsEmpty());
  EXPECT_THAT(with(50, 1), ElementsAre("degraded-link warning n0 1"));
  EXPECT_THAT(with(500, 240), IsEmpty());
  EXPECT_THAT(with(5000, 240), ElementsAre("degraded-link warning n0 1"));
}

TEST(Health, ASlotWithFewerLanesByDesignHasItsOwnStandard) {
  Report report = cluster_of(4);
  add_case(report, [](int rank) { return rank == 2 ? 0.5 : 1; });
  report.results[0].description.metrics[0].bound = Bound::host_link;
  for (RankInfo& rank : report.ranks) rank.device.host_link_bytes_per_s = 64'000'000'000;
  EXPECT_THAT(verdict(report), ElementsAre("slow-device failure n0 2"));
  report.ranks[2].device.host_link_bytes_per_s = 32'000'000'000;
  EXPECT_THAT(verdict(report), IsEmpty());
}

/// Of MI300Xs, whose rates we have never measured. Each product makes 8 TFLOP/s.
Report slow_products(int gpus, const std::vector<std::pair<const char*, Tuning>>& products) {
  Report report = cluster_of(gpus);
  report.run.backend = "hip";
  for (RankInfo& rank : report.ranks) {
    rank.device = {.name = "MI300X",
                   .uuid = rank.device.uuid,
                   .architecture = "gfx942",
                   .compute_units = 304,
                   .clock_hz = 2'100'000'000};
  }
  for (const auto& [type, tuning] : products) {
    add_case(report, [](int) { return 0.16; });
    Description& description = report.results.back().description;
    description.metrics[0] = {"flop_per_s", "FLOP/s", Bound::arithmetic, type};
    description.tuning = tuning;
  }
  return report;
}

TEST(SlowLibrary, IsAWarningUntilPeersOrOtherWorkAgree) {
  using enum Tuning;
  for (const auto& products : {std::vector{std::pair("fp8", library)},
                               {{"fp8", library}, {"f32", library}},
                               {{"f32", library}, {"f32", own}}}) {
    EXPECT_THAT(verdict(slow_products(1, products)), ElementsAre("below-expected warning n0 0"));
  }
  EXPECT_THAT(verdict(slow_products(1, {{"fp8", library}, {"f32", own}})),
              ElementsAre("below-expected failure n0 0"));
  Report pair = slow_products(2, {{"fp8", library}});
  judge(pair);
  EXPECT_THAT(pair.findings.at(0).message, HasSubstr("hipBLASLt"));
  (*pair.results[0].per_rank[1].rates)["flop_per_s"] = 1200e12;
  EXPECT_THAT(verdict(pair), Contains("below-expected failure n0 0"));
}

TEST(Health, FirmwareAndSettings) {
  EXPECT_THAT(
      verdict_with([](Report& report) { report.ranks[5].health->identity["vbios"] = "95.0"; }),
      ElementsAre("mismatch warning n2 4,5"));
  EXPECT_THAT(verdict_with([](Report& report) {
                report.ranks[0].device.ecc = report.ranks[4].device.ecc = false;
              }),
              ElementsAre("setting warning n0,n2 0,4"));
  // Nothing copies over PCIe on a node that has NVLink and no network card.
  EXPECT_THAT(verdict_with(
                  [](Report& report) {
                    report.ranks[0].health->iommu_translates = true;
                    report.ranks[0].node_health->ports.reset();
                  },
                  1),
              IsEmpty());
}

TEST(Health, AReasonIsOneShortLineWhateverTheReportHolds) {
  Dice dice(16);
  for (int trial = 0; trial < 200; ++trial) {
    Report report = healthy_nodes(2);
    report.ranks[2].node = report.ranks[3].node = "slurm-name";
    report.ranks[3].health->repair_failed = true;
    report.ranks[3].device.pci.resize(static_cast<std::size_t>(dice.roll(1, 90)));
    for (char& letter : report.ranks[3].device.pci) letter = static_cast<char>(dice.roll(1, 255));
    judge(report);
    EXPECT_THAT(drain_reasons(report),
                testing::MatchesRegex("slurm-name memory-health[ -~]{0,47}\n"));
  }
}

/// A burn of 20 intervals of 30 s, in which the last GPU follows `course` and the others stay as
/// they are.
std::vector<std::string> verdict_of_burn(
    int gpus, const std::function<std::pair<double, double>(int)>& course) {
  Report report = cluster_of(gpus);
  add_case(report, [](int) { return 1; });
  for (RankResult& rank : report.results[0].per_rank) {
    rank.timeline.emplace();
    for (int i = 0; i < 20; ++i) {
      const auto [speed, celsius] = rank.rank == gpus - 1 ? course(i) : std::pair(1.0, 62.0);
      rank.timeline->push_back({{"seconds", 30.0 * (i + 1)},
                                {"flop_per_s", 50e12 * speed},
                                {"temperature_celsius", celsius}});
    }
  }
  return verdict(report);
}

TEST(Burn, NamesAGpuThatSagsOrRunsAway) {
  EXPECT_THAT(verdict_of_burn(
                  1, [](int i) { return i < 14 ? std::pair(1.0, 70.0) : std::pair(0.6, 88.0); }),
              ElementsAre("sagging-device failure n0 0", "overheating warning n0 0"));
  EXPECT_THAT(verdict_of_burn(4, [](int i) { return std::pair(1 - 0.011 * i, 70.0); }),
              ElementsAre("sagging-device warning n0 3"));
  EXPECT_THAT(verdict_of_burn(4, [](int) { return std::pair(1.0, 86.0); }),
              ElementsAre("overheating warning n0 3"));
}

TEST(Burn, HoldsEachKindOfWorkAgainstItself) {
  for (const double late : {0.95, 0.7}) {
    Report report = cluster_of(1);
    add_case(report, [](int) { return 1; });
    auto& timeline = report.results[0].per_rank[0].timeline.emplace();
    for (int i = 0; i < 20; ++i) {
      timeline.push_back({{"seconds", 30.0 * (i + 1)},
                          {"flop_per_s", 50e12},
                          {"bf16.flop_per_s", 700e12 * (i < 10 ? 1 : late)},
                          {"sort.keys_per_s", 50e9}});
    }
    const std::vector<Finding> findings = find_sagging_devices(report);
    ASSERT_EQ(findings.size(), late < 0.9 ? 1 : 0);
    if (late < 0.9) {
      EXPECT_THAT(findings[0].message, HasSubstr("lost 30% of its rate in bf16"));
    }
  }
}

TEST(Burn, SparesWarmingUpAndOneOddInterval) {
  EXPECT_THAT(
      verdict_of_burn(
          1,
          [](int i) {
            return std::pair(i == 0 ? 1.2 : i < 4 ? 1 : 0.94, std::min(83.0, 40.0 + 12 * i));
          }),
      IsEmpty());
  EXPECT_THAT(verdict_of_burn(
                  4, [](int i) { return i == 9 ? std::pair(0.3, 99.0) : std::pair(1.0, 75.0); }),
              IsEmpty());
}

}  // namespace
}  // namespace clusterbench::test
