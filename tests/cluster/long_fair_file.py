"""Many drawn allocation files on a real Fair Scheduler."""

import fair_files


class ManyAllocationFiles(fair_files.FairFileCase):
    def test_drawn_trees_and_new_nodes(self) -> None:
        for tree in range(1, 7):
            self.change_tree(tree)
            self.check_files(range(1000 * tree, 1000 * tree + 40))
            self.check_new_nodes(range(1000 * tree + 40, 1000 * tree + 45))
