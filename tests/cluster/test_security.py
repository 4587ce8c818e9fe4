"""A ResourceManager behind TLS and SPNEGO, with a real KDC."""

import json
import subprocess
import unittest
from dataclasses import replace
from typing import ClassVar

from live_case import fedq, start_cluster
from running_service import PATIENCE_SECONDS
from testcluster import java
from testcluster.cluster import Cluster
from testcluster.hadoop_files import federation_site, write_properties, write_settings
from testcluster.options import Options
from testcluster.processes import run, wait_for


class SecurityTest(unittest.TestCase):
    cluster: ClassVar[Cluster]

    @classmethod
    def setUpClass(cls) -> None:
        options = Options(resource_managers=["west"], idle=True, tls=True, kerberos=True, router=False)
        # It joins a federation, for the first config. The ZooKeeper is the cluster's own.
        federation = {key: str(value) for key, value in federation_site(0).items() if key.startswith("yarn.")}
        cls.cluster = start_cluster(replace(options, properties=federation))
        cls.addClassCleanup(cls.cluster.stop)

        def vcores() -> object:
            reply = cls.cluster.request("west", "/ws/v1/cluster/metrics", "-HAccept: application/json")
            return json.loads(reply)["clusterMetrics"]["totalVirtualCores"]

        wait_for("the scheduler to hear of all nodes", lambda: vcores() == 160, PATIENCE_SECONDS)

    def snapshot(self, *options: object, tickets: str = "tickets") -> subprocess.CompletedProcess[str]:
        realm = self.cluster.realm
        environment = realm.client_environment | {"KRB5CCNAME": f"FILE:{realm.folder / tickets}"}
        return fedq("snapshot", *self.cluster.fedq_arguments(), *options, environment=environment)

    def assert_read(self, done: subprocess.CompletedProcess[str]) -> None:
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads(done.stdout)["subClusters"][0]["capacity"]["vcores"], 160)

    def assert_refused(self, done: subprocess.CompletedProcess[str], cause: str) -> None:
        self.assertEqual((done.returncode, done.stdout), (3, ""), done.stderr)
        self.assertIn("west", done.stderr)
        self.assertIn(cause, done.stderr)

    def test_ticket_cache(self) -> None:
        self.assert_read(self.snapshot("--ca-file", self.cluster.ca_file, "--kerberos"))

    def test_keytab(self) -> None:
        keytab = self.cluster.realm.folder / "fedq.keytab"
        self.assert_read(self.snapshot("--ca-file", self.cluster.ca_file, "--keytab", keytab, tickets="new"))

    def test_the_first_config_brings_https_kerberos_and_the_certificates(self) -> None:
        folder, port = self.cluster.folder / "operator", self.cluster.options.port
        site = federation_site(port) | {
            "yarn.http.policy": "HTTPS_ONLY",
            "yarn.router.webapp.https.address": f"localhost:{port + 50}",
        }
        write_settings(folder, site, self.cluster.options.layout("west"))
        write_properties(folder / "core-site.xml", {"hadoop.http.authentication.type": "kerberos"})
        store = {"location": folder / "trusted.jks", "password": "not a secret"}
        write_properties(
            folder / "ssl-client.xml", {f"ssl.client.truststore.{key}": store[key] for key in store}
        )
        into = ["-storetype", "jks", "-keystore", store["location"], "-storepass", store["password"]]
        run("keytool", "-importcert", "-noprompt", "-file", self.cluster.ca_file, *into)
        run(*java.command(folder, 256, "fedq.cluster.AwaitSubClusters", 1))

        file, realm = folder / "fedq.json", self.cluster.realm
        tool = [f"-Djava.security.krb5.conf={realm.settings}", "fedq.router.WriteConfig", file]
        said = run(
            *java.command(folder, 256, *tool, jars=[java.policy_jar()]), environment=realm.client_environment
        )
        self.assertNotIn("may have a standby", said)
        self.assert_read(fedq("snapshot", "--config", file, environment=realm.client_environment))

    def test_unknown_certificate_authority_is_refused(self) -> None:
        self.assert_refused(self.snapshot("--kerberos"), "certificate")

    def test_without_kerberos_the_message_asks_for_it(self) -> None:
        self.assert_refused(self.snapshot("--ca-file", self.cluster.ca_file), "Kerberos")

    def test_without_a_ticket_the_message_says_so(self) -> None:
        done = self.snapshot("--ca-file", self.cluster.ca_file, "--kerberos", tickets="none")
        self.assert_refused(done, "Kerberos")
