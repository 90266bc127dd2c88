"""Reading tables of workloads."""

import csv

from harness import CommandTest

HEADER = "name\top\tpass\ttype\tlayout\tnchw\tparams\n"
REST = "\ttorch.max_pool\tforward\tf32\tnchw\t1,1,2,2\tkernel_size=2\n"


class Tables(CommandTest):
    def bench(self, text, status=0):
        self.write("table.tsv", text)
        return self.vkpool("bench", "--table=table.tsv", "--device=lavapipe", "--out=out.tsv", status=status)

    def names(self):
        with (self.folder / "out.tsv").open(newline="") as file:
            return [row["name"] for row in csv.DictReader(file, delimiter="\t")]

    def test_a_spreadsheets_error_is_no_comment(self):
        for row in [cell + REST for cell in ("#N/A", "#REF!", "#NAME?", "#DIV/0!", "#NV", "#¡VALOR!")] + ["#N/A\n"]:
            with self.subTest(row):
                result = self.bench(HEADER + "first" + REST + row, status=2)
                self.assertIn(f"line 3 starts with '{row.split()[0]}', a spreadsheet's error", result.stderr)
                self.assertFalse((self.folder / "out.tsv").exists())

    def test_comments_and_rows_that_are_commented_out_are_passed_over(self):
        rows = [name + REST for name in ("#stem", "#FPN", "#R50/C4", "# N/A", "###", "kept")]
        self.bench(HEADER + "#TODO!\n# why?\n" + "".join(rows))
        self.assertEqual(self.names(), ["kept"])
