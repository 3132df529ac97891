"""Real Kafka (KRaft) and Redis on loopback, with no Docker. Run it to get both for yourself."""

import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import trustme

JARS = Path(__file__).parents[2] / ".tools" / "kafka"
USER, PASSWORD = "tonfall", "a-password-for-tests"


class Unavailable(Exception):  # noqa: N818
    """This machine lacks what a service needs."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return result


def program(name):
    if path := shutil.which(name):
        return path
    raise Unavailable(f"{name} is not installed")


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True


class Service:
    process = None

    def start(self):
        if listens(self.port):
            raise Unavailable(f"port {self.port} is taken")
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        wait_until(lambda: self.process.poll() is not None or listens(self.port), "a service")
        if self.process.poll() is not None:
            raise Unavailable((self.folder / "log").read_text()[-500:])

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Redis(Service):
    def __init__(self, folder, port=None, authority=None):
        self.folder, self.port = folder, port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--dir",
            folder,
        ]
        if authority:
            pem = folder / "redis.pem"
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
            self.command += [
                "--port",
                "0",
                "--tls-port",
                str(self.port),
                "--tls-auth-clients",
                "no",
            ]
            self.command += ["--tls-cert-file", pem, "--tls-key-file", pem]
        else:
            self.command += ["--port", str(self.port)]


def kafka_jars():
    if not (JARS / "complete").exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
        pom = Path(__file__).with_name("pom.xml")
        command = [program("mvn"), "-q", "-B", "-f", pom, goal, f"-DoutputDirectory={JARS}"]
        fetched = subprocess.run(command, capture_output=True, text=True)
        if fetched.returncode:
            raise Unavailable(f"Maven could not fetch Kafka: {fetched.stdout[:300]}")
        (JARS / "complete").touch()
    return f"{JARS}/*"


class Kafka(Service):
    """One broker with a plain listener, and one for SASL (PLAIN, SCRAM) over TLS."""

    def __init__(self, folder, port=None):
        self.folder, self.port = folder, port or free_port()
        secure, controller = free_port(), free_port()
        self.address, self.secure_address = f"127.0.0.1:{self.port}", f"127.0.0.1:{secure}"
        self.authority = folder / "authority.pem"
        config = folder / "server.properties"
        config.write_text(self._properties(controller, self._certificate()))
        java = [program("java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += ["-cp", kafka_jars()]
        storage = [*java, "kafka.tools.StorageTool", "format", "-c", config]
        storage += ["-t", uuid.uuid4().hex[:21] + "A"]
        for bits in (256, 512):
            storage += ["--add-scram", f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]"]
        formatted = subprocess.run(storage, capture_output=True, text=True)
        if formatted.returncode:
            raise Unavailable(f"Kafka did not start; use Java 25: {formatted.stderr[-300:]}")
        self.command = [*java, "kafka.Kafka", config]

    def _certificate(self):
        from cryptography.hazmat.primitives import serialization as pem

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        leaf = authority.issue_cert("127.0.0.1")
        key = pem.load_pem_private_key(leaf.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        (path := self.folder / "broker.pem").write_bytes(pkcs8 + leaf.cert_chain_pems[0].bytes())
        return path

    def _properties(self, controller, keystore):
        listeners = f"PLAINTEXT://{self.address},SASL_SSL://{self.secure_address}"
        login, module = "listener.name.sasl_ssl", "org.apache.kafka.common.security"
        return f"""
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners={listeners},CONTROLLER://127.0.0.1:{controller}
advertised.listeners={listeners}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs={self.folder}/data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
log.cleaner.backoff.ms=500
log.cleaner.dedupe.buffer.size=8000000
ssl.keystore.type=PEM
ssl.keystore.location={keystore}
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
{login}.plain.sasl.jaas.config={module}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";
{login}.scram-sha-256.sasl.jaas.config={module}.scram.ScramLoginModule required;
{login}.scram-sha-512.sasl.jaas.config={module}.scram.ScramLoginModule required;
"""


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        try:
            with Redis(Path(folder), 6379) as redis, Kafka(Path(folder), 9092) as kafka:
                print(f"Kafka: {kafka.address}\nRedis: {redis.url}", flush=True)
                print("Ctrl-C stops both and deletes their data.", flush=True)
                signal.pause()
        except Unavailable as reason:
            sys.exit(f"Cannot start the services: {reason}")


if __name__ == "__main__":
    main()
