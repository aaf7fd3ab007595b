"""Real servers on loopback, each with ports, keys and a configuration of its own in one folder."""

import contextlib
import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

START_SECONDS = 90
S3_KEYS = {"AWS_ACCESS_KEY_ID": "writer", "AWS_SECRET_ACCESS_KEY": "a/test+secret"}


@dataclass
class Service:
    """`address` is a remote or a runner's prefix, and `env` what a client needs to use it."""

    address: str
    env: dict[str, str]


def find(program: str) -> str:
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    return path or pytest.fail(f"{program} is absent; .ci/run shows how to install it")


def run(*argv: object, env: dict[str, str] | None = None) -> str:
    words = [find(str(argv[0])), *map(str, argv[1:])]
    return subprocess.run(words, env=env, check=True, capture_output=True, text=True).stdout


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def daemon(
    folder: Path, argv: list[object], is_up: Callable[[], bool], env: dict[str, str] | None = None
) -> Iterator[None]:
    log = folder / f"{argv[0]}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [find(str(argv[0])), *map(str, argv[1:])],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": str(folder)} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_up():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.1)
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def nginx(folder: Path) -> Iterator[Service]:
    """HTTPS with WebDAV, as docs/sharing.md sets it up: anyone reads, and a login writes."""
    (port,) = free_ports(1)
    certificate = folder / "certificate.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", folder / "key.pem", "-out", certificate)
    (folder / "writers").write_text("writer:{PLAIN}a-test-password\n")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; user {getpass.getuser()};
        events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl http2;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                location /kforge/ {{
                    root {folder};
                    dav_methods PUT;
                    create_full_put_path on;
                    client_max_body_size 16m;
                    limit_except GET {{ auth_basic kforge; auth_basic_user_file writers; }}
                }}
            }}
        }}""")
    argv: list[object] = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with daemon(folder, argv, lambda: listens(port)):
        env = {
            "SSL_CERT_FILE": str(certificate),
            "KFORGE_REMOTE_LOGIN": "writer:a-test-password",
            "KFORGE_CREDENTIAL_HOSTS": f"127.0.0.1:{port}",
        }
        yield Service(f"https://127.0.0.1:{port}/kforge", env)


@contextlib.contextmanager
def seaweedfs(folder: Path) -> Iterator[Service]:
    """An S3 server that checks signatures. It makes a bucket at the first upload."""
    key, secret = S3_KEYS.values()
    identity = {
        "name": "writer",
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = (
        "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0 "
        "-master.telemetry=false -master.volumeSizeLimitMB=16 -volume.max=32 "
        "-volume.minFreeSpace=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    )
    argv: list[object] = ["weed", *flags.split(), *(f"-{n}={port}" for n, port in ports.items())]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def takes_uploads() -> bool:
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{key}:{secret}"]
        upload = ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-X", "PUT", "--data", "ready"]
        curl = [find("curl"), "-qsf", "--noproxy", "*", *signed, *upload, f"{endpoint}/kernels/up"]
        # A new server lets one upload through, and holds the next up for some 15 s.
        return all(subprocess.run(curl, capture_output=True).returncode == 0 for _ in range(2))

    with daemon(folder, argv, takes_uploads):
        try:
            yield Service("s3://kernels/app", S3_KEYS | {"AWS_ENDPOINT_URL": endpoint})
        finally:
            for part in parts:  # No flag moves these.
                port = ports[f"{part}.port.grpc"]
                Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)


@contextlib.contextmanager
def sshd(folder: Path) -> Iterator[Service]:
    (port,) = free_ports(1)
    for name in ("host", "user"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\n"
        f"PermitUserRC no\nSetEnv HOME={folder}\n"
    )
    (folder / "ssh.conf").write_text(
        f"Host node\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\n"
        f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with daemon(folder, ["sshd", "-D", "-e", "-f", folder / "sshd.conf"], lambda: listens(port)):
        yield Service(f"ssh -F {folder}/ssh.conf node", {})


def slurm_conf(folder: Path, host: str) -> str:
    controller, node = free_ports(2)
    return f"""
        ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={controller}
        SlurmdPort={node}
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        SlurmUser={getpass.getuser()}
        SlurmdUser={getpass.getuser()}
        AuthInfo=socket={folder}/munge.sock
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        ProctrackType=proctrack/pgid
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        MailProg=/bin/true
        SlurmdParameters=config_overrides
        NodeName={host} NodeAddr=127.0.0.1 CPUs=2
        PartitionName=all Nodes=ALL Default=YES
    """


@contextlib.contextmanager
def slurm(folder: Path) -> Iterator[Service]:
    """One node with room for two jobs."""
    host = socket.gethostname().split(".")[0]
    if f" {socket.gethostname()} " not in loopback_names():
        pytest.skip("Slurm listens on the host name's address, and that is not loopback here")
    (folder / "slurm.conf").write_text(slurm_conf(folder, host))
    (folder / "munge.key").write_bytes(os.urandom(128))
    env = {"SLURM_CONF": str(folder / "slurm.conf")}
    files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
    munged: list[object] = ["munged", "-F", "--force", f"--socket={folder}/munge.sock", *files]

    def is_idle() -> bool:
        sinfo = subprocess.run([find("sinfo"), "-ho", "%t"], env=env, capture_output=True)
        return sinfo.stdout.strip() == b"idle"

    with (
        daemon(folder, munged, (folder / "munge.sock").exists),
        daemon(folder, ["slurmctld", "-D"], (folder / "state/clustername").exists, env),
        daemon(folder, ["slurmd", "-D"], is_idle, env),
    ):
        try:
            yield Service("srun --quiet --ntasks=1", env)
        finally:
            run("scancel", "--partition=all", env=env)
            deadline = time.monotonic() + START_SECONDS
            while run("squeue", "--noheader", env=env) and time.monotonic() < deadline:
                time.sleep(0.1)


def loopback_names() -> str:
    """Those of /etc/hosts, each between spaces."""
    lines = Path("/etc/hosts").read_text().splitlines()
    return "".join(f" {' '.join(line.split()[1:])} " for line in lines if line.startswith("127."))
