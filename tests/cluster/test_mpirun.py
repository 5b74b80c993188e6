"""Several nodes without Slurm: the mpirun wrapper, and the benchmarks across real links."""

import os
import pathlib
import signal
import subprocess

from cluster import WRAPPER, ClusterTest, hosts
from harness import ANY_VERDICT, FAULTY, QUICK, main

UNEVEN = "n1 slots=2\nn2 slots=1\nn3 slots=2\nn4 slots=1\n"
UNEVEN_HOSTS = ["n1", "n1", "n2", "n3", "n3", "n4"]


def processes_on(node):
    """Only those of this test's own cluster can be seen here. The one that holds the node is left out."""
    holder = pathlib.Path(os.environ["CLUSTER"], node + ".pid").read_text().strip()
    network = os.readlink(f"/proc/{holder}/ns/net")
    links = pathlib.Path("/proc").glob("[0-9]*/ns/net")
    return [int(link.parts[2]) for link in links if link.parts[2] != holder and os.path.realpath(link).endswith(network)]


class Wrapper(ClusterTest):
    def add_gpus(self, count):
        """`count` is a shell expression, which each node works out."""
        self.use_program(FAULTY)
        self.add_tool("nvidia-smi", f"seq -f 'GPU %g: Fake' {count}")

    def test_a_hostfile_as_people_save_it(self):
        hostfile = "\ufeff# rack 1\r\n\r\n  n3\tslots = 2 max_slots=8 # new\r\nn1:1\r\n#n4\r\nn2\r\nn2"
        name = "it's $(touch made) *.json"
        self.run_on(hostfile, f'info --backend cpu --json "{name}"')
        self.assertEqual(hosts(self.saved(name)), ["n3", "n3", "n1", "n2", "n2"])
        self.assertFalse((self.folder / "made").exists())

    def test_each_gpu_gets_a_rank(self):
        self.add_gpus(2)
        self.run_on("n1\nn2 slots=1\nn4\n", "info --json out.json")
        ranks = self.saved()["ranks"]
        self.assertEqual(hosts(self.saved()), ["n1", "n1", "n2", "n4", "n4"])
        self.assertEqual(len({(rank["host"], rank["device"]["uuid"]) for rank in ranks}), 5)

    def test_a_mask_limits_the_count_and_reaches_every_host(self):
        self.add_gpus(4)
        self.add_tool("clusterbench", 'echo "$(hostname) $CUDA_VISIBLE_DEVICES $NCCL_DEBUG"')
        done = self.run_on("n1\nn2\n", "info", CUDA_VISIBLE_DEVICES=3, NCCL_DEBUG="a b")
        self.assertEqual(sorted(done.stdout.splitlines()), ["n1 3 a b", "n2 3 a b"])

    def test_a_host_that_lacks_a_gpu_is_named(self):
        self.add_gpus('$([ "$(hostname)" = n2 ] && echo 1 || echo 2)')
        self.assertIn("found 1 on n2, 2 on n1", self.run_on("n1\nn2\n", "info", 1).stderr)

    def test_a_host_that_cannot_be_reached_is_named(self):
        self.assertIn("n9", self.run_on("n1\nn9\n", "info", 1).stderr)


class AcrossNodes(ClusterTest):
    def sent_by(self, node):
        return int(self.on_node(node, "grep eth0: /proc/net/dev").split(":")[1].split()[8])

    def check_benchmarks(self, options):
        for benchmark in (
            "matmul --size 301x259x283 --scope cluster",
            "sort --size 100003 --scope cluster",
            "network --size 5000001",
        ):
            with self.subTest(benchmark):
                before = self.sent_by("n3")
                self.run_on(UNEVEN, f"{benchmark} {options} {QUICK} --json out.json", ANY_VERDICT)
                report = self.saved()
                self.assertEqual(hosts(report), UNEVEN_HOSTS)
                outcomes = {(r["status"], r["rank_count"], r["transport"]) for r in report["results"]}
                self.assertEqual(outcomes, {("passed", 6, "mpi-host")})
                self.assertGreater(self.sent_by("n3") - before, 100_000)

    def test_on_the_cpu(self):
        self.check_benchmarks("--backend cpu")

    def test_through_pinned_memory(self):
        self.use_program(FAULTY)
        self.check_benchmarks("--backend gpu --transport mpi-host")

    def test_a_wrong_result_names_its_host_and_sets_the_exit_code(self):
        self.use_program(FAULTY)
        matmul = f"matmul --size 64 --type f64 --scope local --transport mpi-host {QUICK}"
        done = self.run_on(UNEVEN, f"-x FAULT=wrong -x FAULT_RANK=4 -- {matmul}", 3)
        self.assertIn("rank 4 on n3", done.stdout)


class Endings(ClusterTest):
    def inject(self, fault, rank, code, hostfile=UNEVEN, options=""):
        self.use_program(FAULTY, f"export FAULT={fault} FAULT_RANK={rank}")
        (self.folder / "bad.txt").write_text("yesterday\n")
        options += f" --kernel tuned --type f32,f64 --size 70 --scope cluster --transport mpi-host --timeout 5 {QUICK}"
        # A busy machine needs more than Open MPI's one second before SIGKILL.
        grace = "--mca odls_base_sigkill_timeout 3"
        return self.run_on(hostfile, f"{grace} -- matmul {options} --json out.json --bad-nodes bad.txt", code)

    def assert_named(self, kind, node, *statuses):
        failures = [f for f in self.saved()["findings"] if f["severity"] == "failure"]
        self.assertEqual([(f["kind"], f["hosts"]) for f in failures], [(kind, [node])])
        self.assertEqual((self.folder / "bad.txt").read_text(), node + "\n")
        self.assert_statuses(self.saved(), *statuses)

    def test_a_stopped_rank_on_another_node_is_named(self):
        self.assertRegex(self.inject("stop", 3, 5).stderr, r"timed out: silent: rank 3 on n3 \([^)]*\);")
        self.assert_named("hang", "n3", "passed")

    def test_a_resting_node_names_a_stopped_rank_0(self):
        done = self.inject("stop", 0, 5, "n1 slots=2\nn2 slots=1\n", "--ranks 2")
        self.assertRegex(done.stderr, r"timed out: silent: rank 0 on n1 \([^)]*\); rank 2 on n2")
        self.assert_named("hang", "n1", "passed")

    def test_an_error_amid_an_exchange_names_its_node(self):
        self.inject("error", 5, 1)
        self.assert_named("device-error", "n4", "passed")

    def test_a_killed_rank_names_its_node(self):
        for rank, node in ((4, "n3"), (0, "n1")):
            with self.subTest(rank=rank):
                self.assertNotEqual(self.inject("kill", rank, None).returncode, 0)
                self.assert_named("lost-rank", node, "passed")

    def start_long_run(self, timeout=3):
        (self.folder / "hosts").write_text("n1:1\nn2:1\nn3:1\n")
        options = f"burn --backend cpu --size 64 --duration 1h --timeout {timeout} --json out.json --bad-nodes bad.txt"
        command = [WRAPPER, "hosts", "--mca", "odls_base_sigkill_timeout", "3", "--", *options.split()]
        settings = os.environ | dict(PATH=f"{self.tools}:{os.environ['PATH']}")
        job = subprocess.Popen(command, cwd=self.folder, env=settings, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(job.terminate)
        next(line for line in job.stderr if "[1/1]" in line)
        return job

    def test_a_link_that_goes_down_ends_the_job_with_5(self):
        job = self.start_long_run()
        self.on_node("n2", "ip link set eth0 down")
        self.addCleanup(self.on_node, "n2", "ip link set eth0 up")
        self.assertIn("silent: rank 1 on n2", job.communicate(timeout=60)[1])
        self.assertEqual(job.returncode, 5)
        self.assert_named("hang", "n2")

    def test_a_node_that_loses_power_is_named(self):
        job = self.start_long_run(timeout=300)
        self.on_node("n3", "ip link set eth0 down")
        self.addCleanup(self.on_node, "n3", "ip link set eth0 up")
        for pid in processes_on("n3"):
            os.kill(pid, signal.SIGKILL)
        self.assertIn("the node is silent: rank 2 on n3", job.communicate(timeout=60)[1])
        self.assertNotEqual(job.returncode, 0)
        self.assert_named("lost-rank", "n3")

    def test_ctrl_c_reaches_the_ranks_once(self):
        job = self.start_long_run()
        os.killpg(job.pid, signal.SIGINT)
        job.communicate(timeout=60)
        self.assertNotEqual(job.returncode, 0)
        self.assertEqual([fault["kind"] for fault in self.saved()["faults"]], ["stopped"])

    def test_a_failed_start_names_its_node(self):
        for fault, code, kind in (("driver", 1, "device-error"), ("no-gpu", 1, "missing-gpu"), ("stuck-driver", 5, "hang")):
            with self.subTest(fault):
                self.inject(fault, 5, code)
                self.assert_named(kind, "n4")


class ShapedLink(ClusterTest):
    def test_the_verdict_names_the_shaped_node_alone(self):
        hostfile = "".join(f"n{node} slots=1\n" for node in (1, 2, 3, 4))
        options = "network --backend cpu --pattern pairs --iterations 3 --warmup 0 --strict"
        self.run_on(hostfile, options)
        self.on_node("n3", "tc qdisc add dev eth0 root tbf rate 200mbit burst 64kb latency 50ms")
        self.addCleanup(self.on_node, "n3", "tc qdisc del dev eth0 root")
        self.run_on(hostfile, options + " --json out.json --bad-nodes bad.txt", 4)
        self.assertEqual([(f["kind"], f["hosts"]) for f in self.saved()["findings"]], [("slow-link", ["n3"])])
        self.assertEqual((self.folder / "bad.txt").read_text(), "n3\n")


if __name__ == "__main__":
    main()
