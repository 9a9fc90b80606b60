"""A Kubernetes API server on loopback, with nothing behind it but etcd."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

from tests.support.tools import program

_TOKEN = "test-token"


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def _running(command, log):
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            yield
        finally:
            server.kill()


@contextmanager
def api_server(folder):
    """Gives a function that runs kubectl against it."""
    client, peer, secure = _free_ports(3)
    store, key, tokens = f"http://127.0.0.1:{client}", folder / "account.key", folder / "tokens.csv"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    tokens.write_text(f"{_TOKEN},admin,1,system:masters\n")
    (folder / "kubeconfig").touch()
    etcd = [program("etcd"), f"--data-dir={folder}/etcd", f"--listen-peer-urls=http://127.0.0.1:{peer}"]
    etcd += [f"--listen-client-urls={store}", f"--advertise-client-urls={store}", "--unsafe-no-fsync"]
    server = [program("kube-apiserver"), f"--etcd-servers={store}", f"--cert-dir={folder}", f"--secure-port={secure}"]
    server += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    server += [f"--token-auth-file={tokens}", "--service-account-issuer=test", f"--service-account-key-file={key}"]
    server += [f"--service-account-signing-key-file={key}"]
    connection = [f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache", f"--token={_TOKEN}"]
    connection += [f"--server=https://127.0.0.1:{secure}", "--insecure-skip-tls-verify"]

    def kubectl(*arguments, stdin=""):
        command = [program("kubectl"), *connection, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)

    with _running(etcd, folder / "etcd.log"), _running(server, folder / "server.log"):
        deadline = time.monotonic() + 120
        while kubectl("get", "namespace", "default").returncode:
            assert time.monotonic() < deadline, (folder / "server.log").read_text()[-2000:]
            time.sleep(0.5)
        yield kubectl
