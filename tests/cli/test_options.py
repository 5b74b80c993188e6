"""Bad options, configuration files and output paths."""

import json
import os

from harness import FAULTY, MPIEXEC, PROGRAM, QUICK, ProgramTest, main

SMALL = f"matmul --backend cpu --size 16 --scope local {QUICK}"


class Options(ProgramTest):
    def test_a_bad_option_names_its_cause(self):
        for arguments, cause in {
            "": "no command",
            "matmull": "'matmull'",
            "--size 8 matmul": "options follow",
            "matmul --sise 8": "--sise",
            "matmul --type f8": "f8",
            "matmul --iterations 0": "--iterations",
            "matmul --seed -1": "--seed",
            "matmul --timeout nan": "--timeout",
            "matmul --config missing.toml": "missing.toml",
            "matmul --backend cpu --size 0": "'0'",
            "matmul --backend cpu --size ,": "size",
            "matmul --backend cpu --size 4x4": "MxNxK",
            "matmul --backend cpu --size 2^70": "too large",
            "matmul --backend cpu --size 1e9": "too large",
            "matmul --backend cpu --size 1:9000:+1": "more than 10000 cases",
            "matmul --backend cpu --transport ccl": "CPU backend",
            "matmul --backend cpu --kernel tuned": "needs a GPU",
            "matmul --json - --csv -": "both",
            "matmul --json a --csv ./a": "both",
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.run_program(arguments, code=2).stderr)

    def test_many_ranks_give_one_message_and_one_code(self):
        for arguments in ("--bogus", "--size 2^70"):
            script = f'"$0" matmul --backend cpu {arguments}; echo "code $?"'
            done = self.launch([MPIEXEC, "-n", "4", "sh", "-c", script, PROGRAM])
            self.assertEqual(done.stderr.count("clusterbench: error"), 1)
            self.assertEqual(done.stdout, "code 2\n" * 4)

    def test_ranks_with_different_options_are_refused(self):
        parts = [["-n", "1", PROGRAM, *SMALL.split(), "--seed", seed] for seed in "12"]
        done = self.launch([MPIEXEC, *parts[0], ":", *parts[1]], code=2)
        self.assertRegex(done.stderr, "rank 1 on .*differ")

    def test_help_and_version_start_no_mpi(self):
        broken = dict(OMPI_MCA_pml="none")
        self.assertIn("matmul", self.run_program("--help", **broken).stdout)
        self.assertIn("--kernel", self.run_program("matmul --help", **broken).stdout)
        self.assertRegex(self.run_program("--version", **broken).stdout, r"^clusterbench \d")

    def test_a_launcher_that_mpi_does_not_know_is_exposed(self):
        done = self.run_program(SMALL, code=1, SLURM_STEP_NUM_TASKS=4, SLURM_PROCID=0)
        self.assertIn("started 4 tasks, but MPI sees 1", done.stderr)

    def test_strict_fails_a_skip(self):
        self.run_program(SMALL + " --kernel cpu,tuned")
        self.run_program(SMALL + " --kernel cpu,tuned --strict", code=4)

    def test_a_case_that_cannot_fit_is_refused_with_the_bytes(self):
        report = self.report_of(SMALL + " --size 1e6", 2)
        self.assert_statuses(report, "passed", "skipped")
        self.assertRegex(report["results"][1]["reason"], r"needs 120000\d{8} bytes.*\d+ bytes")


class Configuration(ProgramTest):
    def sizes_with(self, text, arguments=""):
        (self.folder / "c.toml").write_bytes(text)
        options = f"matmul --backend cpu --scope local {QUICK} --config c.toml {arguments}"
        return [result["params"]["m"] for result in self.report_of(options)["results"]]

    def test_files_as_people_save_them(self):
        for text in (
            b"size = [8, 16]\n",
            b'size = "8, 16"',
            b"\xef\xbb\xbfsize=8,16\r\n\r\n",
            b"# two sizes\rsize = [8, 16]\r",
            b"# two sizes\n\tsize = 8:16:x2  \n",
            b"size = [8, 16]  # two sizes\n",
            b"size = 4\n[info]\ndevice = 1\n[matmul]\nsize = [8, 16]\n",
        ):
            with self.subTest(text):
                self.assertEqual(self.sizes_with(text), [8, 16])

    def test_the_command_line_wins(self):
        self.assertEqual(self.sizes_with(b"size = 8\n", "--size 4"), [4])

    def test_a_fault_names_the_file(self):
        for text, cause in (
            (b"sise = 8\n", "sise"),
            (b"type = f8\n", "f8"),
            (b"[matmull]\nsize = 8\n", "matmull"),
            ("size = 8\n".encode("utf-16"), "UTF-8"),
        ):
            (self.folder / "c.toml").write_bytes(text)
            done = self.run_program("matmul --config c.toml", code=2)
            self.assertRegex(done.stderr, f"c.toml: .*{cause}")


class Outputs(ProgramTest):
    def test_an_unwritable_path_is_found_before_the_run(self):
        for path in ("missing/out.json", ".", "/proc/out.json"):
            done = self.run_program(f"{SMALL} --json {path}", 2, code=1)
            self.assertEqual(done.stderr.count(f"cannot write '{path}'"), 1)
            self.assertNotIn("[1/1]", done.stderr)

    def test_a_refused_run_leaves_an_old_report_alone(self):
        (self.folder / "out.json").write_text("old")
        self.run_program("matmul --backend cpu --size 0 --json out.json", code=2)
        self.assertEqual((self.folder / "out.json").read_text(), "old")
        self.assertEqual(os.listdir(self.folder), ["out.json"])

    def test_a_link_is_followed(self):
        (self.folder / "link.json").symlink_to("out.json")
        self.run_program(SMALL + " --json link.json")
        self.assertTrue((self.folder / "link.json").is_symlink())
        self.assertEqual(self.saved()["status"], "passed")

    def test_a_full_disk_fails_the_run_but_keeps_the_table(self):
        done = self.run_program(SMALL + " --json /dev/full", code=1)
        self.assertIn("No space left", done.stderr)
        self.assertIn("FLOP/s", done.stdout)

    def test_a_library_cannot_spoil_json_on_standard_output(self):
        done = self.run_program("info --json -", program=FAULTY, FAULT="chatty")
        self.assertEqual(json.loads(done.stdout)["schema"], 1)
        self.assertIn("banner", done.stderr)


if __name__ == "__main__":
    main()
