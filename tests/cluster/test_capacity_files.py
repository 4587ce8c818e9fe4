"""`--queues` gives what a real Capacity Scheduler reports for the same file, and refuses what it refuses."""

from capacity_case import CapacityCase
from capacity_files import CHANGED_TEMPLATES, CREATING, DOMINANT, PREFIX, to_xml
from queue_files import shares_in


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
        self.check_templates(CREATING, CHANGED_TEMPLATES)
