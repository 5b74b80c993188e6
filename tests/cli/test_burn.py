"""`clusterbench burn`."""

import json
import signal
import subprocess

from harness import ANY_VERDICT, FAULTY, PROGRAM, ProgramTest, main


class Burn(ProgramTest):
    def test_a_line_and_a_point_for_each_interval(self):
        done = self.run_program("burn --backend cpu --size 99 --duration 2.5s --json out.json", 2)
        result = self.saved()["results"][0]
        self.assertEqual(result["status"], "passed")
        self.assertGreater(result["check"]["products"], 8)
        timeline = result["per_rank"][1]["timeline"]
        self.assertEqual(done.stderr.count("at the slowest"), len(timeline))
        self.assertGreaterEqual(timeline[-1]["seconds"], 2.5)
        self.assertLessEqual(len(timeline), 3)

    def test_by_default_every_kind_of_work_has_its_turn_and_its_rate(self):
        result = self.report_of("burn --size 40 --duration 0.2", program=FAULTY, FAULT="small")["results"][0]
        self.assertEqual((result["status"], result["params"]["type"]), ("passed", "all"))
        kinds = {name.split(".")[0] for name in result["per_rank"][0]["timeline"][0] if "." in name}
        self.assertLessEqual({"f64", "i32", "bf16", "i8", "sort", "math", "sparse"}, kinds)
        for fault, kind in (("flip", "f64"), ("unwritten", "sparse")):
            report = self.report_of("burn --size 40 --duration 9", code=3, program=FAULTY, FAULT=f"small,{fault}")
            self.assertRegex(report["results"][0]["reason"], rf"run \d+ of {kind}")

    def test_a_size_that_leaves_no_room_for_every_kind_gets_one(self):
        result = self.report_of("burn --size 256 --duration 0.1", program=FAULTY, FAULT="small")["results"][0]
        self.assertEqual((result["status"], result["params"]["type"]), ("passed", "f32"))

    def test_narrow_types_fall_back_to_the_vendor(self):
        report = self.report_of("burn --type f32,bf16,i8 --size 70 --duration 0.1", program=FAULTY, FAULT="small")
        self.assert_statuses(report, *["passed"] * 3)
        self.assertEqual([result["params"]["kernel"] for result in report["results"]], ["tuned", "vendor", "vendor"])

    def test_one_flipped_bit_in_one_product_names_its_rank(self):
        for fault, when in (("flip", "run 20 of f64 differs from the first"), ("wrong", "first of its lap, is wrong")):
            options = "burn --type f64 --size 70 --duration 2s"
            report = self.report_of(options, 3, 3, program=FAULTY, FAULT=fault, FAULT_RANK=1, FAKE_MEMORY=2**22)
            self.assertRegex(report["results"][0]["reason"], f"^rank 1 on .*{when}")
            self.assertEqual([(f["kind"], f["ranks"]) for f in report["findings"]], [("wrong-result", [1])])

    def test_stored_products_fill_most_of_the_memory_and_are_checked_again(self):
        options = "burn --type f64 --size 70 --duration 0.1"
        report = self.report_of(options, program=FAULTY, FAULT="small")
        self.assertGreater(report["results"][0]["per_rank"][0]["counters"]["device_bytes"], 0.8 * 2**22)
        report = self.report_of(options, code=3, program=FAULTY, FAULT="small,decay")
        self.assertIn("after it was stored", report["results"][0]["reason"])

    def test_a_burn_that_is_stopped_early_keeps_its_case_and_does_not_pass(self):
        for option, code in (("", 1), ("--strict", 4)):
            command = [PROGRAM, *f"burn --backend cpu --type f32,f64 --size 64 --duration 100s --json - {option}".split()]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
                next(line for line in job.stderr if "at the slowest" in line)
                job.send_signal(signal.SIGINT)
                report = json.loads(job.communicate(timeout=30)[0])
            self.assertEqual((job.returncode, report["status"], report["verdict"]), (code, "incomplete", "incomplete"))
            self.assertEqual([(fault["kind"], fault["ranks"]) for fault in report["faults"]], [("stopped", [])])
            self.assertEqual([result["params"]["type"] for result in report["results"]], ["f32"])

    def test_a_share_of_the_memory(self):
        for share, lowest, highest in (("30%", 0.25, 0.3), ("100", 0.85, 1)):
            report = self.report_of(f"burn --size 70 --duration 0.1 --memory {share}", program=FAULTY, FAULT="small")
            self.assertTrue(lowest < report["results"][0]["per_rank"][0]["counters"]["device_bytes"] / 2**22 <= highest)
        self.assertIn("--memory", self.run_program("burn --memory 101", code=2).stderr)

    def test_a_burn_without_an_end_passes_when_it_is_stopped(self):
        command = [PROGRAM, *"burn --backend cpu --size 64 --duration forever --strict --json -".split()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
            next(line for line in job.stderr if "at the slowest" in line)
            job.send_signal(signal.SIGINT)
            report = json.loads(job.communicate(timeout=30)[0])
        self.assertEqual((job.returncode, report["status"], report["verdict"]), (0, "passed", "healthy"))
        self.assertIn("one size", self.run_program("burn --duration forever --type f32,f64", code=2).stderr)

    def test_a_burn_that_ends_before_one_lap_over_the_memory_says_so(self):
        for size, is_short in ((16, True), (256, False)):
            report = self.report_of(f"burn --size {size} --duration 0.001", program=FAULTY, FAKE_MEMORY=2**21)
            self.assertEqual(report["results"][0]["check"]["memory_laps"] < 1, is_short)
            self.assertEqual("one lap" in str(report["not_judged"]), is_short)

    def test_the_printed_report_counts_the_laps_over_the_memory(self):
        run = self.run_program("burn --size 256 --duration 0.001 --json out.json", program=FAULTY, FAKE_MEMORY=2**21)
        laps = self.saved()["results"][0]["check"]["memory_laps"]
        self.assertRegex(run.stdout, rf"written and checked\n.* {laps:.2f} laps\n")

    def test_the_links_are_loaded_and_checked_meanwhile(self):
        options = "burn --links --type f64 --size 64 --duration 0.5s --transport mpi-host"
        settings = dict(program=FAULTY, FAKE_MEMORY=2**22, FAULT_RANK=1, FAULT_BYTES=64 * 64 * 8)
        result = self.report_of(options + " --strict", 3, **settings)["results"][0]
        self.assertEqual(result["check"]["messages"], result["check"]["products"])
        for fault in ("bad-sender", "flip"):
            report = self.report_of(options, 3, 3, FAULT=fault, **settings)
            self.assertEqual([(f["kind"], f["ranks"]) for f in report["findings"]], [("wrong-result", [1])], fault)
        self.assertIn("2 ranks", self.run_program(options, code=2, **settings).stderr)

    def test_the_links_are_loaded_through_every_kind_of_work_and_lap(self):
        options = "burn --links --size 40 --memory 1 --duration 1s --transport mpi-host"
        settings = dict(program=FAULTY, FAKE_MEMORY=2**22, FAULT_RANK=1, FAULT_BYTES=40 * 40 * 4)
        result = self.report_of(options, 3, ANY_VERDICT, **settings)["results"][0]
        self.assertEqual((result["status"], result["params"]["type"]), ("passed", "all"))
        self.assertGreater(result["check"]["messages"], 8)
        self.assertGreater(result["check"]["memory_laps"], 1)
        for fault in ("bad-sender", "wrong"):
            report = self.report_of(options, 3, 3, FAULT=fault, **settings)
            wrong = [finding["ranks"] for finding in report["findings"] if finding["kind"] == "wrong-result"]
            self.assertEqual(wrong, [[1]], fault)

    def test_a_gpu_whose_rate_sags_is_named(self):
        report = self.report_of("burn --type f64 --size 8 --duration 8s", code=4, program=FAULTY, FAULT="small,sag")
        self.assertIn("sagging-device", [finding["kind"] for finding in report["findings"]])

    def test_bad_durations_are_refused(self):
        for duration in ("0", "10x", "10min", "91d", "nan", "1s,2s"):
            self.assertIn("duration", self.run_program(f"burn --duration {duration}", code=2).stderr)


if __name__ == "__main__":
    main()
