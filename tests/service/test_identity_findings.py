"""What the audit finds about the sub-clusters' ids reaches the replies and the metrics."""

import json

from replayed_rm import ReplayedRm
from running_service import wait_for
from service_case import RECORDINGS, ServiceCase
from test_metrics import RULES


class IdentityFindingsTest(ServiceCase):
    def replay(self, recording: str) -> str:
        rm = ReplayedRm(recording)
        self.addCleanup(rm.close)
        return rm.url

    def test_a_misspelt_id_is_one_unknown_and_one_missing_sub_cluster(self) -> None:
        members = [
            json.loads((RECORDINGS / name / "cluster-info.json").read_text())["clusterInfo"]
            | {"subClusterId": name}
            for name in ("east", "west")
        ]
        roster = {"federationClusterInfo": {"subCluster": members}}
        (self.folder / "cluster-info.json").write_text(json.dumps(roster))
        east, west, router = map(self.replay, ("east", "west", str(self.folder)))
        service = self.start(f"--rm=east={east}", f"--rm=wset={west}", f"--router={router}")

        audit = wait_for("the audit", lambda: service.get("/v1/subclusters").get("audit"))
        self.assertIn(
            ("west", "missing-sub-cluster"),
            [(one.get("subCluster"), one["kind"]) for one in audit["findings"]],
        )
        self.assertIn(
            "unknown-sub-cluster", [one["kind"] for one in service.sub_clusters("findings")["wset"]]
        )
        kinds = service.series("fedq_audit_findings_by_kind", "sub_cluster", "kind", severity="warning")
        self.assertEqual(kinds, {("west", "missing-sub-cluster"): 1, ("wset", "unknown-sub-cluster"): 1})
        for _, kind in kinds:
            self.assertIn(f"|{kind}|", RULES.read_text())
        self.assertEqual(
            sum(service.series("fedq_audit_findings", "sub_cluster", severity="warning").values()), 2
        )
