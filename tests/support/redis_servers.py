"""Real Redis servers, in each of the ways that the bot can be run against."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from redis import Redis, RedisError

from bot.local.redis_server import install, redis_binary
from bot.ml.downloads import cache_dir

HOST = "127.0.0.1"
SERVICE = "countersign"


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind((HOST, 0))
        return [probe.getsockname()[1] for probe in probes]


def wait_until(check, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(RedisError):
            if value := check():
                return value
        assert time.monotonic() < deadline, "Redis did not get there"
        time.sleep(0.03)


async def names_in(redis, pattern="*"):
    """On a Cluster, KEYS would ask one node only."""
    return sorted({name async for name in redis.scan_iter(pattern, count=1000)})


def valkey_binary():
    prefix = cache_dir() / "valkey"
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "bin" / "valkey-server").exists():
            install(prefix, "valkey-server")
    return prefix / "bin" / "valkey-server"


@dataclass
class Server:
    folder: Path
    config: str = ""
    client_options: dict = field(default_factory=dict)
    binary: Path = field(default_factory=lambda: redis_binary(lambda _: None))
    port: int = field(default_factory=lambda: free_ports(1)[0])
    is_sentinel: bool = False

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        storage = "" if self.is_sentinel else 'appendonly yes\nsave ""\nrepl-diskless-sync-delay 0\n'
        own = f'bind {HOST}\nport {self.port}\ndir "{self.folder}"\nlogfile redis.log\n'
        (self.folder / "redis.conf").write_text(own + storage + self.config.format(port=self.port))
        self.client = Redis(HOST, self.port, retry=None, **self.client_options)
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}"

    def start(self, *options):
        mode = ["--sentinel"] if self.is_sentinel else []
        self._process = subprocess.Popen([self.binary, self.folder / "redis.conf", *mode, *options])
        wait_until(self.client.ping)

    def kill(self):
        self._process.kill()
        self._process.wait()
        self.client.close()


@dataclass
class Topology:
    url: str
    servers: list[Server]

    def empty(self):
        for each in self.servers:
            if each.client.role()[0] == b"master":
                each.client.flushall()


@contextmanager
def single(folder, **options):
    with Server(folder, **options) as server:
        yield Topology(server.url, [server])


def valkey(folder):
    return single(folder, binary=valkey_binary())


@contextmanager
def cluster(folder):
    ports = free_ports(6)
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(
                Server(folder / str(port), f"cluster-enabled yes\ncluster-port {bus}\n", port=port)
            )
            for port, bus in zip(ports[:3], ports[3:], strict=True)
        ]
        for node, slots in zip(nodes, [(0, 5460), (5461, 10922), (10923, 16383)], strict=True):
            node.client.execute_command("CLUSTER ADDSLOTSRANGE", *slots)
            node.client.execute_command("CLUSTER MEET", HOST, ports[0], ports[3])
        wait_until(lambda: all(each.client.cluster("INFO")["cluster_state"] == "ok" for each in nodes))
        yield Topology(nodes[0].url, nodes)


@dataclass
class Replicated(Topology):
    sentinels: list[Server]

    @property
    def master(self):
        port = self.sentinels[0].client.sentinel_master(SERVICE)["port"]
        return next(each for each in self.servers if each.port == port)

    def restart_master(self):
        (master := self.master).kill()
        master.start()
        self.until_whole()

    def fail_over(self):
        (old := self.master).kill()
        wait_until(lambda: self.master is not old, 120)
        old.start("--replicaof", HOST, str(self.master.port))
        self.until_whole()

    def until_whole(self):
        def whole(sentinel):
            replicas = sentinel.client.sentinel_slaves(SERVICE)
            up = [each["flags"] == "slave" and each["master-link-status"] == "ok" for each in replicas]
            return up == [True] and sentinel.client.sentinel_master(SERVICE)["num-other-sentinels"] == 2

        wait_until(lambda: all(map(whole, self.sentinels)), 120)


@contextmanager
def sentinel(folder):
    """A master, a replica and three Sentinels, each with a password."""
    login = "requirepass data-word\nmasterauth data-word\n"
    with ExitStack() as stack:
        servers = [
            stack.enter_context(Server(folder / name, login, {"password": "data-word"})) for name in "ab"
        ]
        servers[1].client.replicaof(HOST, servers[0].port)
        wait_until(lambda: servers[1].client.info("replication")["master_link_status"] == "up")
        watching = (
            "requirepass watch-word\n"
            f"sentinel monitor {SERVICE} {HOST} {servers[0].port} 2\n"
            f"sentinel auth-pass {SERVICE} data-word\n"
            f"sentinel down-after-milliseconds {SERVICE} 3000\n"
            f"sentinel failover-timeout {SERVICE} 5000\n"
        )
        sentinels = [
            stack.enter_context(Server(folder / name, watching, {"password": "watch-word"}, is_sentinel=True))
            for name in "xyz"
        ]
        hosts = ",".join(f"{HOST}:{each.port}" for each in sentinels)
        url = f"redis+sentinel://:data-word@{hosts}/{SERVICE}?sentinel_password=watch-word"
        replicated = Replicated(url, servers, sentinels)
        replicated.until_whole()
        yield replicated


@contextmanager
def tls(folder):
    """A private authority, and a user with a password."""
    folder.mkdir(parents=True, exist_ok=True)
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:{HOST}"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    config = (
        f'port 0\ntls-port {{port}}\ntls-cert-file "{certificate}"\ntls-key-file "{key}"\n'
        "tls-auth-clients no\nuser default off\nuser bot on >p@ss/word ~* &* +@all\n"
    )
    client = {"ssl": True, "ssl_ca_certs": str(certificate), "username": "bot", "password": "p@ss/word"}
    with Server(folder, config, client) as server:
        yield Topology(
            f"rediss://bot:p%40ss%2Fword@{HOST}:{server.port}?ssl_ca_certs={certificate}", [server]
        )


TOPOLOGIES = {each.__name__: each for each in (single, valkey, cluster, sentinel, tls)}
