"""`--queues` gives what a real Capacity Scheduler reports for the same file, and refuses what it refuses."""

from capacity_case import CapacityCase
from capacity_files import DOMINANT, PREFIX, to_xml
from queue_files import shares_in
from testcluster.layout import Application, amounts

_FLEXIBLE = "auto-queue-creation-v2"
_CREATING = {
    # The older kind of queue is created only through a mapping.
    "queue-mappings": ",".join(f"u:{user}:root.old.{user}" for user in ("ada", "bob", "cy")),
    "queue-mappings-override.enable": "true",
    "root.queues": "old,new",
    "root.old.capacity": "40",
    "root.old.auto-create-child-queue.enabled": "true",
    "root.old.leaf-queue-template.capacity": "40",
    "root.old.leaf-queue-template.maximum-capacity": "70",
    "root.old.leaf-queue-template.user-limit-factor": "3",
    "root.new.capacity": "60",
    "root.new.queues": "named",
    "root.new.named.capacity": "2w",
    f"root.new.{_FLEXIBLE}.enabled": "true",
    f"root.new.{_FLEXIBLE}.template.capacity": "3w",
    f"root.new.{_FLEXIBLE}.parent-template.capacity": "5w",
    f"root.new.{_FLEXIBLE}.leaf-template.user-limit-factor": "2",
    f"root.new.*.{_FLEXIBLE}.template.maximum-capacity": "80",
}
_CHANGED = {
    "root.old.leaf-queue-template.maximum-capacity": "55",
    f"root.new.{_FLEXIBLE}.leaf-template.capacity": "7w",
    f"root.*.{_FLEXIBLE}.template.maximum-capacity": "90",
    "root.new.team.two.capacity": "4w",
}


class CapacityFilesTest(CapacityCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.start_release()

    def test_seeded_files(self) -> None:
        self.check_seeds(range(12))

    def test_properties_are_read_as_hadoop_reads_them(self) -> None:
        self.clear()
        self.loaded.extend(["root.a", "root.b"])
        file = self.cluster.queue_file(self.name)
        (file.parent / "more.xml").write_text(to_xml(DOMINANT | {"root.b.capacity": "70f"}))
        a, b = f"{PREFIX}root.a", f"{PREFIX}root.b"
        result = self.load_in_both(f"""<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
          <property name="{PREFIX}root.queues" value="a,,${{other}}"/>
          <property><name> other </name><value>b</value></property>
          <property><name>{a}.capacity</name><value>3<!-- ten -->e1</value><final>true</final></property>
          <property><name>{a}.capacity</name><value>99</value></property>
          <configuration><property name="{b}.capacity" value="1"/></configuration>
          <xi:include href="more.xml">
            <xi:fallback><property name="{b}.maximum-capacity" value="75"/></xi:fallback>
          </xi:include>
          <property><name>{b}.capacity</name><value></value></property>
          <property><name>{a}.maximum-capacity</name><value>40</value><final> true</final></property>
          <property><value><![CDATA[ 50 ]]></value><name>{a}.maximum-capacity</name></property>
        </configuration>""")
        self.compare(result)
        vcores = {key[1:3]: size for key, size in shares_in(result).items() if key[3] == "vcores"}
        # 30%, 50% and 100% of 237.
        wanted = {("root.a", "guaranteed"): 71, ("root.a", "max"): 118, ("root.b", "max"): 237}
        self.assertEqual(vcores, wanted | {("root.b", "guaranteed"): 166})

    def test_templates_give_created_queues_their_shares(self) -> None:
        self.clear()
        self.assertIsNotNone(self.load(_CREATING))
        queues = dict.fromkeys(("ada", "bob", "cy"), "root.old.any")
        queues |= {"di": "root.new.solo", "ed": "root.new.team.one", "flo": "root.new.team.two"}
        for user, queue in queues.items():
            self.cluster.add_load(self.name, user, Application(queue, 1, amounts(1024, 1), user=user))
            self.addCleanup(self.cluster.remove_load, self.name, user)
        leaves = {"root.old.ada", "root.old.bob", "root.old.cy", *queues.values()} - {"root.old.any"}

        def busy() -> object:
            rows = self.solved(self.snapshot())["queues"]
            return leaves & {row["path"] for row in rows if row["used"] or row["pending"]}

        self.eventually(busy, leaves)
        self.compare(self.solved(self.snapshot(), self.queues_option()))
        self.check_own_file_changes_no_rule()
        before = self.snapshot()
        self.compare(self.load(_CREATING | _CHANGED, before))
        self.check_own_file_changes_no_rule()
