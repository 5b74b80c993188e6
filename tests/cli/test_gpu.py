"""The real GPU backend and its transports. Skipped on a machine without a GPU."""

import json
import os
import shutil

from harness import BUILD, MPIEXEC, PROGRAM, QUICK, ProgramTest, main

MPI_TESTS = [str(BUILD / "tests" / "mpi_tests"), "--gtest_filter=Over/*"]

# Makes NCCL take ranks on one GPU for separate hosts, which talk over the loopback interface.
AS_SEPARATE_HOSTS = [
    "sh",
    "-c",
    "NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 "
    'NCCL_NET_PLUGIN=none exec "$@"',
    "sh",
]


class Gpu(ProgramTest):
    inventory = None

    def setUp(self):
        super().setUp()
        if Gpu.inventory is None:
            Gpu.inventory = self.report_of("info")
        if Gpu.inventory["run"]["backend"] == "cpu":
            self.skipTest("this machine or build has no GPU")

    def check_transport(self, name, wrapper=()):
        probe = self.launch([MPIEXEC, "-n", "2", *wrapper, PROGRAM, "info", "--transport", name], None)
        if probe.returncode == 2 and "cannot work" in probe.stderr:
            self.skipTest(probe.stderr.splitlines()[0])
        for ranks in ("2", "4"):
            self.launch([MPIEXEC, "-n", ranks, *wrapper, *MPI_TESTS], TEST_GPU_TRANSPORT=name)
        jobs = ("matmul --size 1001x777x1500 --type f32,bf16", "sort --size 2,9000001 --type u32,u64", "network --size 1,9000001",
                "network --pattern allreduce,reduce,reducescatter --type f32,bf16 --size 4,900001",
                "network --direction duplex --mode alone,together --size 900001",
                "sparse --matrix stencil7,powerlaw --size 3,200000 -r s,z")
        for job in jobs:
            options = f"{job} --scope cluster --transport {name} {QUICK} --json -"
            done = self.launch([MPIEXEC, "-n", "3", *wrapper, PROGRAM, *options.split()])
            report = json.loads(done.stdout)
            for result in report["results"]:
                self.assertEqual((result["status"], result["transport"]), ("passed", name))
            self.assertEqual(report["ranks"][0].get("ccl_network"), "Socket" if name == "ccl" else None)

    def test_mpi_host(self):
        self.check_transport("mpi-host")

    def test_peer(self):
        self.check_transport("peer")

    def test_mpi_gpu(self):
        self.check_transport("mpi-gpu")

    def test_ccl(self):
        self.check_transport("ccl", AS_SEPARATE_HOSTS)

    def test_ccl_is_refused_on_a_shared_gpu(self):
        done = self.run_program("matmul --device 0 --transport ccl", 2, code=2)
        self.assertIn("cannot work", done.stderr)

    def test_the_device_facts_are_filled_in(self):
        device = Gpu.inventory["ranks"][0]["device"]
        self.assertRegex(device["pci"], r"^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d$")
        self.assertIn(device["warp_width"], (32, 64))
        if shutil.which("nvidia-smi"):
            self.assertIn(device["uuid"], self.launch(["nvidia-smi", "-L"]).stdout)

    def test_every_kernel_and_type(self):
        options = f"matmul --kernel all --type f32,f64,i32 --size 301x203x157 {QUICK}"
        self.assert_statuses(self.report_of(options, 2), *["passed"] * 42)

    def test_matrix_cores_at_ragged_and_deep_shapes(self):
        options = f"matmul --type f64,tf32,f16,bf16,i8,fp8 --kernel tuned,mma,vendor --size 4097x4099x4093,300x1100x70001 {QUICK}"
        for result in self.report_of(options, 2)["results"]:
            if result["status"] == "skipped" and "has no matrix" in result["reason"]:
                continue
            self.assertEqual(result["status"], "passed", result["params"])
            self.assertLessEqual(result["check"]["residual"], result["check"]["tolerance"] / 2)

    def test_the_vendor_keeps_the_last_terms_of_a_split_k(self):
        options = f"matmul --type bf16 --kernel vendor --size 8x40x181730,10x110x198536,28x142x52105 --scope local {QUICK}"
        self.assert_statuses(self.report_of(options), *["passed"] * 3)

    def test_math_and_copies_of_every_kind(self):
        math = self.report_of(f"math --type f32,f64 --size 1,1000003 --repeat 1,100 {QUICK}")
        self.assert_statuses(math, *["passed"] * 20)
        copies = self.report_of(f"bandwidth --size 1,1000003 {QUICK}", 2)
        self.assert_statuses(copies, *["passed"] * 26)

    def test_every_sparse_routine_in_every_precision(self):
        options = f"sparse -f all -r s,d,c,z --matrix powerlaw --size 3000 --batch_count 9 --scope local --kernel vendor {QUICK}"
        for result in self.report_of(options)["results"]:
            if result["status"] != "passed":
                self.assertRegex(result["reason"], "no longer has the HYB format|roti has only real")
        self.assertTrue({"cusparse", "hipsparse"} & set(Gpu.inventory["run"]["libraries"]))

    def test_a_burn_has_real_telemetry_and_no_fault(self):
        # A shorter case has no power.
        report = self.report_of("burn --duration 2s --type f32,f64,bf16,i8,fp8 --strict")
        for result in report["results"]:
            self.assertGreater(result["per_rank"][0]["telemetry"]["power_watts"], 20)

    def test_a_check_passes_in_an_empty_environment(self):
        for options in ([], ["--load", "1s"]):
            libraries = f"LD_LIBRARY_PATH={os.environ.get('LD_LIBRARY_PATH', '')}"
            report = json.loads(self.launch(["env", "-i", libraries, PROGRAM, "check", "--json", "-", *options]).stdout)
            self.assertEqual(report["ranks"][0]["device"]["uuid"], Gpu.inventory["ranks"][0]["device"]["uuid"])
            self.assertIn("vbios", report["ranks"][0]["health"]["identity"])
        self.assert_statuses(report, *["passed"] * 4)

    def test_a_burn_loads_the_links(self):
        for transport, wrapper in (("peer", []), ("mpi-host", []), ("ccl", AS_SEPARATE_HOSTS)):
            options = f"burn --links --size 2048 --memory 10 --duration 1s --transport {transport} --json -"
            report = json.loads(self.launch([MPIEXEC, "-n", "3", *wrapper, PROGRAM, *options.split()]).stdout)
            self.assert_statuses(report, "passed")
            self.assertGreater(report["results"][0]["check"]["messages"], 0)

    def test_extreme_shapes(self):
        sizes = "1x1x3e6,3e6x1x1,1x3e5x2,47000x47000x9"
        report = self.report_of(f"matmul --size {sizes} --type f32,f64,f16 --scope local --warmup 0 --iterations 1")
        cases = {tuple(result["params"][name] for name in ("type", "m", "n", "k")) for result in report["results"]}
        self.assertEqual(len(cases), 12)
        # The largest case takes under 20 GB, so a large GPU has no excuse.
        is_small = Gpu.inventory["ranks"][0]["device"]["memory_bytes"] < 60e9
        for result in report["results"]:
            if is_small and result["status"] == "skipped":
                self.assertRegex(result["reason"], r"not enough memory.*: needs \d{10,11} bytes")
            else:
                self.assertEqual(result["status"], "passed", (result["params"], result["reason"]))

    def test_more_than_two_to_the_32_keys(self):
        if Gpu.inventory["ranks"][0]["device"]["memory_bytes"] < 60e9:
            self.skipTest("the GPU has too little memory")
        for ranks, scope in ((1, "local"), (3, "cluster")):
            options = f"sort --size {2**32 + 12345} --scope {scope} --warmup 0 --iterations 1"
            self.assert_statuses(self.report_of(options, ranks), *["passed"] * (3 if scope == "local" else 6))


if __name__ == "__main__":
    main()
