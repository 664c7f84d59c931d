"""Jobs over TCP between three hosts, which are network namespaces joined by a bridge in the first."""
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

from support import PROGRAM, SPLIT_JOBS, ProgramTest

HOSTS = f"lockstep-{os.getpid()}-"
NUMBERS = (1, 2, 3)
ON_HOST = Path(__file__).with_name("on-host")
TIMEOUT = 10
LIFE = "life --soup 512x512 --checkpoint saved.rle --checkpoint-every 1 --generations"


def ip(number, line):
    subprocess.run(["ip", "-n", f"{HOSTS}{number}", *line.split()], check=True)


def processes(number, name=None):
    found = []
    for process in subprocess.check_output(["ip", "netns", "pids", f"{HOSTS}{number}"], text=True).split():
        try:
            if name in (None, Path(f"/proc/{process}/comm").read_text().strip()):
                found.append(int(process))
        except OSError:
            pass  # it has just ended
    return found


def remove_host(number):
    for process in processes(number):
        subprocess.run(["kill", "-KILL", str(process)], capture_output=True)
    subprocess.run(["ip", "netns", "delete", f"{HOSTS}{number}"], check=True)


class Cluster:
    def setUp(self):
        super().setUp()
        for number in NUMBERS:
            subprocess.run(["ip", "netns", "add", f"{HOSTS}{number}"], check=True)
            self.addCleanup(remove_host, number)
            ip(number, "link set lo up")
        ip(1, "link add net type bridge")
        for number in NUMBERS[1:]:
            ip(1, f"link add to{number} type veth peer name net netns {HOSTS}{number}")
            ip(1, f"link set to{number} master net up")
        for number in NUMBERS:
            ip(number, f"address add 10.77.0.{number}/24 dev net")
            ip(number, "link set net up")
        self.environment.update(
            LOCKSTEP_HOSTS=HOSTS, LOCKSTEP_RANK_TIMEOUT=str(TIMEOUT), POCL_MAX_PTHREAD_COUNT="1",
            TMPDIR=str(self.aside),
            OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,tcp",
        )
        self.is_spread = True

    def on_host(self, number, *words):
        return [str(ON_HOST), f"10.77.0.{number}", "exec", shlex.join(map(str, words))]

    def command(self, words):
        return self.on_host(1, *self.launcher, PROGRAM, *words) if self.is_spread else super().command(words)

    def alone(self, method, *words):
        self.is_spread = False
        try:
            return method(*words)
        finally:
            self.is_spread = True

    def wait_for(self, condition, seconds=120):
        for _ in range(10 * seconds):
            if condition():
                return
            time.sleep(0.1)
        self.fail("waited in vain")

    def break_in_mid_job(self, harm):
        """Gives what the job prints. No rank may be left, and no file but the checkpoint."""
        log = self.aside / "errors"
        with log.open("w") as errors:
            process = self.start(*LIFE.split(), "1e12", "-o", "a.rle", stdout=errors, stderr=errors)
        self.wait_for(lambda: process.poll() is not None or self.files())
        self.assertIsNone(process.poll(), log.read_text())
        harm()
        began = time.monotonic()
        self.wait_for(lambda: not any(processes(number, "lockstep") for number in NUMBERS), 6 * TIMEOUT)
        print(f"all ranks ended in {time.monotonic() - began:.1f} s")
        self.wait_for(log.read_text, 5)
        # A launcher may wait for its own helper on a host that is cut off, until TCP gives up, which this hastens.
        subprocess.run(["ip", "netns", "exec", f"{HOSTS}1", "sysctl", "-q", "net.ipv4.tcp_retries2=1"], check=True)
        self.wait_for(lambda: process.poll() is not None, 200)
        message = log.read_text()
        print(f"the launcher ended in {time.monotonic() - began:.1f} s, and said:\n{message}")
        self.assertNotEqual(process.returncode, 0)
        self.assertEqual([name.split(".")[0] for name in self.files()], ["saved"])
        return message

    def test_three_hosts_give_the_bits_of_one_device(self):
        for job in SPLIT_JOBS:
            with self.subTest(job):
                self.assertEqual(self.outcome(job, "--quiet"), self.alone(self.outcome, job))
        devices = self.json("pi", "--samples", 1e8)["devices"]
        self.assertEqual([device["host"] for device in devices], ["node1", "node2", "node3"])

    def check_life_resumes(self):
        saved = int(re.search(r"Gen=(\d+)", (self.folder / "saved.rle").read_text())[1])
        self.assertGreater(saved, 0)
        self.lockstep(*LIFE.split(), saved + 99, "-o", "resumed.npy")
        self.alone(self.lockstep, *LIFE.split()[:3], "--generations", saved + 99, "-o", "straight.npy")
        self.assertEqual((self.folder / "resumed.npy").read_bytes(), (self.folder / "straight.npy").read_bytes())

    def test_a_cut_link_ends_the_job_with_one_message_and_it_resumes(self):
        message = self.break_in_mid_job(lambda: ip(1, "link set to3 nomaster"))
        errors = re.findall("^error: [^,]*", message, re.M)
        self.assertEqual(errors, ["error: rank 2 on node3 has not answered for 10 s"])
        ip(1, "link set to3 master net")
        self.check_life_resumes()

    def test_a_killed_rank_ends_the_job_and_it_resumes(self):
        message = self.break_in_mid_job(lambda: os.kill(processes(2, "lockstep")[0], signal.SIGKILL))
        self.assertRegex(message, r"rank 1 .*node2|10\.77\.0\.2|node2: task 1")
        self.assertLessEqual(len(re.findall("^error:", message, re.M)), 1)
        self.check_life_resumes()


class Mpirun(Cluster, ProgramTest):
    launcher = ["mpirun", "--host", "10.77.0.1,10.77.0.2,10.77.0.3", "--bind-to", "none", "--mca", "plm_rsh_agent",
                ON_HOST, "--mca", "plm_rsh_no_tree_spawn", 1, "--mca", "rtc", "^hwloc"]

    def test_a_cut_between_two_neighbours_alone_is_noticed(self):
        process = self.start(*LIFE.split(), "1e12")
        self.wait_for(self.files)
        for number in (2, 3):
            subprocess.run(["bridge", "-n", f"{HOSTS}1", *f"link set dev to{number} isolated on".split()], check=True)
        message = process.communicate(timeout=120)[1]
        self.assertRegex(message, r"error: rank [12] on node. has not answered rank [12] on")


class Slurm(Cluster, ProgramTest):
    launcher = ["srun", "--mpi=pmix", "--nodes=3", "--kill-on-bad-exit"]

    def setUp(self):
        super().setUp()
        self.environment["SLURM_CONF"] = str(self.aside / "slurm.conf")
        (self.aside / "slurm.conf").write_text(f"""
            ClusterName=test
            SlurmctldHost=node1(10.77.0.1)
            AuthType=auth/none
            CredType=cred/none
            ProctrackType=proctrack/pgid
            TaskPlugin=task/none
            MailProg=/bin/true
            ReturnToService=2
            StateSaveLocation={self.aside}/state
            SlurmdSpoolDir={self.aside}/spool-%n
            SlurmctldPidFile={self.aside}/controller.pid
            SlurmdPidFile={self.aside}/%n.pid
            SlurmdLogFile={self.aside}/%n.log
            TmpFS={self.aside}/tmp-%n
            NodeName=node[1-3] NodeAddr=10.77.0.[1-3] CPUs=1
            PartitionName=all Nodes=ALL Default=YES
        """.replace("    ", ""))
        # The plug-in for version 2 would rearrange this machine's control groups. Nothing here uses any.
        (self.aside / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n")
        for number in NUMBERS:
            (self.aside / f"tmp-node{number}").mkdir()
        for number, daemon in [(1, "slurmctld"), *((number, "slurmd") for number in NUMBERS)]:
            subprocess.run(self.on_host(number, f"/usr/sbin/{daemon}"), env=self.environment, check=True)
        idle = self.on_host(1, "sinfo", "--noheader", "--states=idle", "--responding", "--format=%D")
        self.wait_for(lambda: subprocess.run(idle, env=self.environment, capture_output=True).stdout == b"3\n")
