"""What lockstep mc saves: the record from which a result is computed again, and the report."""

import json
import random
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

from support import ROOT, ProgramTest

MODELS = ROOT / "examples" / "models"
ON_HOST = ("--device", "reference")
BOOTSTRAP = ("mc", "k * mean(v) + a * b", "k=2", "v[5]~resample(readings.csv:volts)", "a~gamma(2.5)", "b~t(7)")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data if self.tags and self.tags[-1] not in ("script", "style") else ""


class RecordTest(ProgramTest):
    def saved(self, *job):
        self.lockstep(*job, "-o", "r.json")
        return json.loads((self.folder / "r.json").read_text())

    def bootstrap(self, *options):
        shutil.copy(MODELS / "readings.csv", self.folder)
        record = self.saved(*BOOTSTRAP, "--correlate", "a,b=0.4", "--samples", 1000, *ON_HOST, *options)
        (self.folder / "readings.csv").unlink()
        return record


class Records(RecordTest):
    def test_a_record_alone_gives_the_same_bits_on_another_device(self):
        record = self.bootstrap("--seed", 2**64 - 1, "--gum", "--budget", "--derivative", "k", "--quantiles", "0.1,0.7")
        self.assertEqual(f"lockstep {record['lockstep']}\n", self.lockstep("--version").stdout)
        self.assertEqual((record["seed"], record["quantile_probabilities"]), (2**64 - 1, [0.1, 0.7]))
        self.assertIs(self.json("mc", "--model", "r.json", "-o", "again.json", "--verify")["reproduced"], True)
        self.assertEqual((self.folder / "again.json").read_bytes(), (self.folder / "r.json").read_bytes())

    def test_a_model_file_and_a_sweep_are_in_their_record_and_report(self):
        shutil.copy(MODELS / "impedance.toml", self.folder)
        job = ("mc", "--model", "impedance.toml", "V~normal(v,0.01)", "--sweep", "v=4..5:2", "--samples", 999, *ON_HOST)
        outputs = self.saved(*job, "-o", "r.html")["rows"][1]["outputs"]
        self.assertEqual([(each["name"], each["unit"]) for each in outputs.values()], [(name, "Ω") for name in "RXZ"])
        (self.folder / "impedance.toml").unlink()
        self.write("crlf.json", b"\xef\xbb\xbf\r\n" + (self.folder / "r.json").read_bytes().replace(b"\n", b"\r\n"))
        for name in ("r.json", "r.html", "crlf.json"):
            self.assertIn("every bit of the result is equal", self.lockstep("mc", "--model", name, *ON_HOST).stdout)

    def test_a_run_that_the_clock_ended_is_repeated_to_the_bit(self):
        jobs = [("x * y", "x=0..1", "y=0..1", "--method", method) for method in ("plain", "sobol", "vegas")]
        jobs += [("x * y", "x=0..1", "y=0..1", "--budget", "--budget-tol", 1e-9)]
        jobs += [("--model", MODELS / "impedance.toml")]
        for job in jobs:
            with self.subTest(job):
                self.saved("mc", *job, "--max-seconds", 0.05, *ON_HOST)
                self.assertIs(self.json("mc", "--model", "r.json", *ON_HOST)["reproduced"], True)

    def test_a_result_that_was_changed_by_one_bit_fails(self):
        record = self.bootstrap()
        record["quantiles"][1] *= 1 + 2**-52
        self.write("r.json", json.dumps(record))
        done = self.lockstep("mc", "--model", "r.json", "--json", "-o", "again.json", *ON_HOST, status=1)
        self.assertIs(json.loads(done.stdout)["reproduced"], False)
        self.assertRegex(done.stderr, r"error: r.json: the result is not the record's: quantiles\[1\] is ")
        self.assertEqual(self.files(), ["r.json"])

    def test_options_beside_a_record_change_its_job(self):
        record = self.bootstrap()
        changed = self.json("mc", "--model", "r.json", "k=3", "--correlate", "b, a=0.4", "--samples", 1000, *ON_HOST)
        self.assertNotIn("reproduced", changed)
        volts = record["model"]["data"][0]["values"]
        self.assertAlmostEqual(changed["estimate"] - record["estimate"], sum(volts) / len(volts), places=3)
        self.refused("mc", "--model", "r.json", "-o", "r.json", saying="r.json")

    def test_a_damaged_or_newer_record_gets_one_message(self):
        record = self.bootstrap()
        model, text = record["model"], json.dumps(record)
        for contents, saying in (
            (text[: len(text) // 2], "damaged"),
            ({**record, "version": 2}, "later Lockstep"),
            ({**record, "options": {"output": "x.png"}}, "unknown option 'output'"),
            ({**record, "seed": [1]}, "damaged"),
            ({**record, "model": {**model, "data": []}}, "lacks the numbers of readings.csv"),
            ({**record, "model": {**model, "variables": 5}}, "damaged"),
            ({key: value for key, value in record.items() if key != "sd"}, "lacks sd"),
            ({"estimate": 1}, "not a saved result"),
            ((ROOT / "tests/release/8dc0d37/stored/mc.json").read_text(), "without its model"),
            ('{"format": ' + "[" * 100000 + "]" * 100000 + "}", "not a saved result"),
            ("<html>", "not a whole report"),
        ):
            self.write("bad.json", contents if isinstance(contents, str) else json.dumps(contents))
            self.refused("mc", "--model", "bad.json", *ON_HOST, saying=saying)

    def test_a_figure_that_the_options_do_not_give_is_not_reproduced(self):
        record = self.bootstrap("--gum")
        del record["options"]["gum"]
        self.write("bad.json", json.dumps(record))
        self.assertIn("gum is there, but", self.lockstep("mc", "--model", "bad.json", *ON_HOST, status=1).stderr)

    def test_no_change_to_one_member_of_a_record_crashes_or_passes_as_another_result(self):
        record, chance = self.bootstrap("--gum"), random.Random(1)
        for _ in range(60):
            changed = owner = json.loads(json.dumps(record))
            while isinstance(owner[key := chance.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))],
                             (dict, list)) and owner[key] and chance.random() < 0.7:
                owner = owner[key]
            owner[key] = chance.choice([None, -1, 0.5, "x", [], {}, [[1]], True])
            self.write("bad.json", json.dumps(changed))
            done = self.lockstep("mc", "--model", "bad.json", "--json", *ON_HOST, status=None)
            self.assertIn(done.returncode, (0, 1, 2), done.stderr)
            if done.returncode == 0:
                self.assertEqual(json.loads(done.stdout)["gum"], changed["gum"])


class Reports(RecordTest):
    def page(self, *job):
        self.lockstep("mc", *job, "--samples", 4096, "-o", "r.html", *ON_HOST)
        return Page((self.folder / "r.html").read_text())

    def test_a_report_has_all_its_parts(self):
        page = self.page("--model", MODELS / "end_gauge.toml", "--gum", "--budget", "--coverage", 0.99, "--seed", 77)
        for part in ("End gauge", "l = (50000838 ± 93) nm", "k = 2.92", "l_s + d", "t(18, 50000623, 25)", "seed\n77",
                     "the standard's length", "First-order budget", "Sobol'", "only about", "mc --model report.html"):
            self.assertIn(part, page.text)
        self.assertEqual(page.tags.count("svg"), 2)
        self.assertFalse(page.attributes & {"src", "href"})

    def test_users_text_stays_text(self):
        text = '</script></title></pre><img src=x onerror="a"> & <!-- µ'
        job = (f"(x<k) + x # {text}", "k=1", "x~normal(0,1)", "--title", text, "--gum")
        page = self.page(*job, "--unit", f"x={text}", "--unit", f"={text}", "--description", f"k={text}")
        self.assertEqual((page.tags.count("script"), page.tags.count("img")), (1, 0))
        self.assertGreater(page.text.count(text), 5)
        self.assertIs(self.json("mc", "--model", "r.html", *ON_HOST)["reproduced"], True)

    def test_a_wide_table_fits_the_page_and_a_number_stays_on_one_line(self):
        job = ("k * x", "x~normal(5.67e-8,2e-13)", "--sweep", "k=1,2", "--gum", "--budget", "--derivative", "k")
        self.assertIn("derivative by k", self.page(*job).text)
        html = (self.folder / "r.html").read_text()
        headings = [re.findall("<th>(.*)</th>", each) for each in re.findall("<thead>.*?</thead>", html, re.S)]
        self.assertEqual([(each[0], len(each)) for each in headings[:2]], [("k", 7), ("k", 6)])
        self.assertIn('<span class="number">5.670000e-08</span>', html)

    def test_a_label_needs_its_name(self):
        self.refused("mc", "x", "x=0..1", "--unit", "y=m", saying="y has a unit or a description, but")
        self.refused("mc", "x", "x=0..1", "--unit", "x=\x1b[2J", saying="control character")

    def test_a_narrow_value_has_labels_that_stand_apart_and_absolute_errors(self):
        job = ("mc", "x", "x~normal(5.670374e-8,2e-13)", "--coverage", 0.95, "--samples", 4096, *ON_HOST)
        self.assertIn("Sampling errors (absolute): value +-", self.lockstep(*job, "-o", "h.svg").stdout)
        texts = ElementTree.parse(self.folder / "h.svg").iter("{http://www.w3.org/2000/svg}text")
        labels = [(int(each.get("x")), 11 * len(each.text) / 2) for each in texts if re.match("5.67", each.text)]
        edges = [0, *(edge for x, half in labels for edge in (x - half, x + half)), 960]
        self.assertGreater(len(labels), 1)
        self.assertEqual(edges, sorted(edges))
