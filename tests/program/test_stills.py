"""From a picture onwards: a video that ends on it, and a minibrot at one of its pixels."""
import shutil

import numpy as np
from PIL import Image
from support import ProgramTest

FILM = "--from 20 --seconds 4 --fps 1".split()
SEAHORSE = "--center -0.7453,0.1127 --zoom 150 --iterations 600"


class Videos(ProgramTest):
    def blurred(self, name):
        """Frames and pictures sample the boundary's noise at other points."""
        with Image.open(self.folder / name) as image:
            return np.asarray(image.convert("RGB").reduce(6), float)

    def still(self, options, name="still.png"):
        self.lockstep("mandelbrot", *options.split(), "--size", "192x108", "--supersample", 2, "-o", name)
        return self.blurred(name)

    def test_the_last_frame_looks_like_the_still(self):
        for options in (
            f"{SEAHORSE} --palette ember",
            f"{SEAHORSE} --slope 70 --slope-angle 200 --distance --rotate 30",
            f"{SEAHORSE} --transfer distance-log",
            "--formula burning-ship --flip --center -1.762,-0.03 --zoom 45 --slope 70 --shading --stretch 0.3,20",
        ):
            with self.subTest(options):
                still = self.still(options)
                self.lockstep("zoom", "still.png", *FILM, "-o", "frames/")
                difference = abs(self.blurred("frames/frame-0000003.png") - still)
                self.assertLess(difference.mean(), 5)
                self.assertLess(difference[7:11, 14:18].mean(), 12)  # the middle, which is all noise

    def test_an_earlier_frame_has_the_light_of_a_still_at_its_own_zoom(self):
        look = "--cycle 90 --slope 70 --distance"
        self.still(f"{SEAHORSE} {look}")
        self.lockstep("zoom", "still.png", *FILM, "-o", "frames/")
        for frame in ("frames/frame-0000000.png", "frames/frame-0000001.png"):
            self.lockstep("mandelbrot", frame, "-o", "same.png")
            self.assertLess(abs(self.blurred(frame) - self.blurred("same.png")).mean(), 4)

    def test_kept_samples_are_recoloured_without_iterating_to_the_same_bits(self):
        job = ["zoom", *SEAHORSE.split(), "--size", "64x36", *FILM]
        rings = self.json(*job, "--samples", "rings", "-o", "first.y4m")["rings"]
        self.assertEqual(len(list((self.folder / "rings").glob("ring-*.exr"))), rings)
        for look in ("--palette ocean", "--slope 40 --distance", "--transfer stretched --shading"):
            trace = self.trace(*job, *look.split(), "--samples", "rings", "-o", "kept.y4m")
            self.assertEqual({line[1] for line in trace.all("launch")}, {"tally", "shade", "paint"})
            self.lockstep(*job, *look.split(), "--verify", "-o", "fresh.y4m")
            self.assertEqual((self.folder / "kept.y4m").read_bytes(), (self.folder / "fresh.y4m").read_bytes())
        self.assertTrue(self.json("mandelbrot", "rings/ring-00001.exr", "-o", "strip.png")["recoloured"])

    def test_samples_of_another_video_are_left_alone(self):
        job = ["zoom", *SEAHORSE.split(), *FILM, "--samples", "rings", "-o", "a.y4m"]
        self.lockstep(*job, "--size", "32x18")
        self.refused(*job, "--size", "48x18", saying="does not hold this video's samples")
        shutil.copy(self.folder / "a.y4m", self.folder / "rings/ring-00002.exr")
        self.refused(*job, "--size", "32x18", saying="ring-00002.exr")
        self.refused("zoom", *SEAHORSE.split(), "-o", "a.exr", saying="--samples")


class Minibrots(ProgramTest):
    def share_inside(self):
        """A copy of the set covers 1.51 of the 16 square units round it, and a bulb's parent far more."""
        words = "found.kfr --size 48x48 --device reference".split()
        return self.json("mandelbrot", *words)["inside"] / 48**2

    def test_a_pixel_near_the_edge_leads_to_a_small_copy_of_the_set(self):
        for view in ("--center -0.65,0 --zoom 1.4", "--center -1.7673,0 --zoom 73"):
            for pixel in ("672,576", "640,215", "560,330", "900,400"):
                with self.subTest(view=view, pixel=pixel):
                    words = [*view.split(), "--size", "1280x800", "--at", pixel]
                    found = self.json("locate", *words, "-o", "found.kfr")
                    self.assertAlmostEqual(self.share_inside(), 1.51 / 16, delta=0.02)
                    centre, zoom = float(view.split()[1].split(",")[0]), float(view.split()[3])
                    x = 640 + (float(found["center_re"]) - centre) * zoom * 200
                    y = 400 - float(found["center_im"]) * zoom * 200
                    self.assertLessEqual(np.abs(np.array([x, y]) - np.array(pixel.split(","), float)).max(), 25)

    def test_a_bulb_is_taken_only_on_request(self):
        view = "--center -1,0 --zoom 3 --size 64x64".split()
        self.assertEqual(self.json("locate", *view, "--bulbs")["period"], 2)
        self.assertEqual(self.json("locate", *view, "--period", 2)["period"], 2)
        self.assertEqual(self.json("locate", *view)["period"], 5)
        self.refused("locate", "--center", "-1,0", "--zoom", 100, saying="only a bulb")
        self.refused("locate", *view, "--at", "64,3", saying="outside the view")
        self.refused("locate", *view, "--at", "3", saying="column and row")
