"""`--queues` with an allocation file, beside a real Fair Scheduler that loads the same file."""

import json
from typing import Any

import fair_files
from fair_files import element
from testcluster.layout import Application, amounts


def rules(*each: str) -> str:
    return element("queuePlacementPolicy", "".join(each))


def rule(name: str, more: str = "", inside: str = "") -> str:
    return f'<rule name="{name}" {more}>{inside}</rule>'


def of_default(settings: str) -> str:
    return f'<queue name="default">{settings}</queue>'


ODD_AMOUNTS = [
    *(
        "8192 mb",
        "8 gb, 4 vcores",
        "4 vcores 8192 mb 1 gpu",
        "8192 mb, 4 vcores, 7",
        "8192 mbytes, 4 vcores,",
    ),
    *("3000000000 mb, 4 vcores", "-1 mb, 4 vcores", "50% memory", "50% cpu 50% memory", "50 %", ".5%"),
    *(
        "memory=8192",
        "vCores=4",
        "memory-mb=8Gi",
        "memory-mb=+8192,",
        "vcores=4,,memory-mb=1",
        "vcores=5%,memory-mb=1",
    ),
]
ODD_SETTINGS = [
    *(of_default(element("maxResources", text)) for text in ODD_AMOUNTS),
    *(
        of_default(element("weight", text))
        for text in ("", "1,5", "-2", "2<!-- -->5", "<![CDATA[2]]>", " <![CDATA[2]]>")
    ),
    of_default(element("minResources", "90%")),
    of_default(element("maxRunningApps", "1.0")),
    of_default(element("aclSubmitApps", "")),
    of_default(element("schedulingPolicy", "capacity")),
    '<queue name="default" type="parent"><maxAMShare>0.5</maxAMShare></queue>',
    '<queue name="a.b"/>',
    '<queue name="root"/>',
    element("defaultQueueSchedulingPolicy", "fifo"),
    element("userMaxAppsDefault", "many") + element("userMaxAppsDefault", "5"),
    rules(),
    rules(" "),
    rules(rule("specified")),
    rules(rule("user"), rule("default")),
    rules(rule("user", 'create="no"'), rule("default")),
    rules(rule("default", 'create="false"')),
    rules(rule("nestedUserQueue"), rule("reject")),
    rules(rule("nestedUserQueue", inside=rule("primaryGroup")), rule("reject")),
    rules(rule("nestedUserQueue", inside=rule("specified")), rule("reject")),
    rules(rule("nestedUserQueue", inside=rule("user"))),
    rules(rule("primaryGroup", inside=rule("user"))),
    rules(rule("specified", inside=rule("user")), rule("reject")),
    rules(rule("default", inside=rule("user"))),
]


def stated_rules(queues: list[Any], parent: str = "root") -> dict[str, Any]:
    """By path, what a scenario states besides guarantees and maxima."""
    stated = {}
    for queue in queues:
        path = f"{parent}.{queue['name']}"
        kept = ("min", "steadyShare", "closed", "preemptable", "used", "pending")
        stated[path] = {key: queue[key] for key in kept if key in queue}
        stated |= stated_rules(queue.get("children", []), path)
    return stated


class AllocationFiles(fair_files.FairFileCase):
    def test_drawn_files_give_the_shares_that_the_scheduler_reports(self) -> None:
        self.check_files(range(12))

    def test_nodes_in_an_overlay_give_what_real_ones_do(self) -> None:
        self.check_new_nodes(range(100, 103))

    def test_both_load_or_refuse_each_odd_setting(self) -> None:
        refused = self.tally.refused
        for setting in ODD_SETTINGS:
            with self.subTest(setting=setting):
                text = self.measurable_file().replace("</allocations>", f"{setting}</allocations>")
                if result := self.load_in_both(text):
                    self.check_against_scheduler(result)
        self.assertTrue(0 < self.tally.refused - refused < len(ODD_SETTINGS))

    def test_the_schedulers_own_file_changes_nothing_of_its_snapshot(self) -> None:
        closed = '<queue name="q0" type="parent"><maxRunningApps>0</maxRunningApps></queue>'
        users = '<queue name="users" type="parent"><maxChildResources>10%</maxChildResources></queue>'
        self.load(self.measurable_file().replace("</allocations>", f"{closed}{users}</allocations>"))
        self.cluster.add_load(self.name, "ann", Application("root.users.ann", 2, amounts(1024, 1)))
        self.addCleanup(self.change_tree, 0)
        self.addCleanup(self.cluster.remove_load, self.name, "ann")
        self.eventually(lambda: self.read(self.name)["queues"][0]["used"], amounts(2048, 2))

        snapshot = self.output_of("snapshot", self.rm_option(self.name))
        self.check_against_scheduler(self.solved(snapshot, self.queues_option()))
        before, after = (
            json.loads(self.output_of("rebalance", "-", *options, given=snapshot))["subClusters"][0]
            for options in ([], [self.queues_option()])
        )
        self.assertEqual(stated_rules(after.pop("queues")), stated_rules(before.pop("queues")))
        self.assertEqual(after, before)
