"""`clusterbench network`, on the CPU backend and on stand-in GPUs."""

import csv
import io
import json

from harness import ANY_VERDICT, FAULTY, QUICK, ProgramTest, main

STAGED = f"--transport mpi-host {QUICK}"


class Network(ProgramTest):
    def test_bus_bandwidth_is_that_of_nccl_tests(self):
        for ranks in (2, 3, 8):
            options = f"network --backend cpu --size 960 {QUICK}"
            others = (ranks - 1) / ranks
            factors = dict(allreduce=2 * others, allgather=others, alltoall=others, broadcast=1)
            factors |= dict(reducescatter=others, reduce=1, sendrecv=1)
            results = self.report_of(options, ranks)["results"]
            self.assertEqual([r["params"]["pattern"] for r in results], ["pairs", *factors])
            for result in results[1:]:
                rates = result["rates"]
                self.assertAlmostEqual(rates["bytes_per_s"] * result["seconds"]["median"], 960)
                factor = rates["bus_bytes_per_s"] / rates["bytes_per_s"]
                self.assertAlmostEqual(factor, factors[result["params"]["pattern"]])

    def test_sizes_round_to_whole_blocks_and_say_so(self):
        options = f"network --pattern allgather --size 1,2,60,1000,1M,120012 {STAGED}"
        report = self.report_of(options, 3, program=FAULTY)
        self.assertEqual([result["params"]["size"] for result in report["results"]], [12, 60, 960, 1048560, 120000])

    def test_sizes_can_be_given_as_to_nccl_tests(self):
        options = f"network --backend cpu --pattern sendrecv {QUICK}"
        for sweep, sizes in (("-b 8 -e 1K -f 4", [8, 32, 128, 512]), ("-b 1K -e 4K", [1024, 2048, 4096]), ("-e 9", [9])):
            self.assertEqual([r["params"]["size"] for r in self.report_of(f"{options} {sweep}", 2)["results"]], sizes)

    def test_options_that_contradict_each_other_are_refused(self):
        for options, cause in (("-b 8 --size 8", "either"), ("-f 2", "needs -b"), ("-b 1K -e 8", "1K:8"), ("-b 1,2", "one value"),
                               ("--pattern pairs --split node", "collectives"), ("--pattern reduce --mode together", "pairs")):
            self.assertIn(cause, self.run_program(f"network --backend cpu {options}", code=2).stderr)
        self.assertIn("needs 2 nodes", self.run_program("network --backend cpu --split rail", 2, 2).stderr)

    def test_the_settings_of_the_libraries_are_recorded(self):
        settings = dict(NCCL_ALGO="Tree", RCCL_MSCCL_ENABLE="0", UCX_TLS="sm,self", FI_CXI_RX_MATCH_MODE="hybrid", MPICH_GPU_SUPPORT_ENABLED="0")
        recorded = self.report_of("info", NCCL_DEBUG="INFO", UCX_LOG_LEVEL="warn", **settings)["run"]["environment"]
        self.assertEqual({name: recorded.get(name) for name in settings}, settings)
        self.assertFalse({"NCCL_DEBUG", "UCX_LOG_LEVEL", "PATH"} & set(recorded))

    def test_every_pattern_and_type_through_pinned_and_mapped_memory(self):
        patterns = "pairs,allreduce,allgather,alltoall,broadcast,reducescatter,reduce,sendrecv"
        for transport in ("mpi-host", "peer"):
            options = f"network --pattern {patterns} --transport {transport} {QUICK}"
            report = self.report_of(f"{options} --size 1,9000001", 3, ANY_VERDICT, program=FAULTY)
            self.assert_statuses(report, *["passed"] * 16)
            variants = "--type f32,bf16 --direction one-way,duplex --mode alone,together"
            report = self.report_of(f"{options} --size 70001 {variants}", 3, ANY_VERDICT, program=FAULTY)
            self.assert_statuses(report, *["passed"] * 18)
            self.assertEqual({len(rank["links"]) for r in report["results"][:4] for rank in r["per_rank"]}, {2})

    def test_ranks_that_share_a_gpu_map_each_others_memory(self):
        for job in ("matmul --size 100 --kernel tuned", "sort --size 9999 --kernel tuned", "sparse --size 999 --kernel tuned"):
            report = self.report_of(f"{job} --scope cluster {QUICK}", 4, program=FAULTY, FAKE_GPUS=1)
            self.assertEqual({(r["status"], r["transport"]) for r in report["results"]}, {("passed", "peer")})

    def test_pairs_give_a_link_for_each_direction(self):
        options = f"network --backend cpu --pattern pairs --size 64K {QUICK} --json out.json"
        text = self.run_program(options, 4).stdout
        self.assertRegex(text, r"\n +2( +[\d.]+){2} +- +[\d.]+\n")
        expected = {(one, other) for one in range(4) for other in range(4) if one != other}
        ranks = self.saved()["results"][0]["per_rank"]
        self.assertEqual({(r["rank"], link["peer"]) for r in ranks for link in r["links"]}, expected)
        table = self.run_program("report out.json --per-rank --csv -").stdout
        rows = list(csv.DictReader(io.StringIO(table)))
        self.assertEqual({(int(row["rank"]), int(row["link_peer"])) for row in rows}, expected)

    def test_a_slow_sender_shows_in_its_own_links(self):
        options = f"network --pattern pairs --size 5000 {STAGED}"
        result = self.report_of(options, 3, program=FAULTY, FAULT="slow-copy", FAULT_RANK=1)["results"][0]
        for link in result["per_rank"][1]["links"]:
            self.assertLess(link["bytes_per_s"], 5000 / 0.002)
        self.assertLess(result["rates"]["bytes_per_s"], 5000 / 0.002)

    def test_one_flipped_bit_is_wrong_in_every_pattern(self):
        for patterns, size in (("pairs,allreduce,broadcast,reduce,sendrecv", 5000), ("allgather,alltoall,reducescatter", 15000)):
            options = f"network --pattern {patterns} --size 4000,{size} {STAGED}"
            report = self.report_of(options, 3, 3, program=FAULTY, FAULT="copy", FAULT_RANK=0)
            self.assert_statuses(report, *["passed", "wrong"] * len(patterns.split(",")))
            self.assertFalse(any("links" in rank for rank in report["results"][1]["per_rank"]))
            if size == 5000:
                self.assertIn("in a message from rank 0", report["results"][1]["reason"])

    def test_one_rank_is_told_that_it_needs_another(self):
        self.assertIn("at least 2 ranks", self.run_program("network", code=2).stderr)

    def test_a_report_that_leaves_out_the_defaults_matches_one_that_names_them(self):
        report = self.report_of(f"network --backend cpu --size 64 --pattern pairs,allreduce {QUICK}", 2, ANY_VERDICT)
        old = json.loads(json.dumps(report))
        for result in old["results"]:
            for name in ("split", "direction", "mode"):
                result["params"].pop(name, None)
            del result["description"]["parameters"][4:]
        self.assertNotEqual(old, report)
        (self.folder / "old.json").write_text(json.dumps(old))
        self.assertEqual(self.report_of("report old.json")["results"], report["results"])


if __name__ == "__main__":
    main()
