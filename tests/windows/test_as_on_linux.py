"""The commands' own tests from tests/program, under Wine."""
import inspect
import unittest

# Wine 8 keeps a core busy once a program with open sockets has been killed, so the explorer comes last.
MODULES = """
    advice array_advice array_files arrays census commands deep_zoom hashlife kalles_fraktaler kernel life
    life_checkpoints life_rules mc mc_models numpy_spellings stills whole_numbers explorer_server
""".split()
# For each reason, parts of the tests' names.
LINUX_ONLY = {
    "it needs Linux's Oclgrind, ffmpeg or xdg-open": [
        "UnderOclgrind", "video_goes_through_ffmpeg", "an_mp4_plays", "desktop_is_handed",
    ],
    "it uses Linux's symbolic links": ["names_that_lose_nothing", "one_file_under_two_names", "a_full_disk"],
    "it uses Linux's limits or users": [
        "the_host_cannot_hold", "last_bytes_do_not_fit", "an_unwritable_output", "a_read_only_home",
    ],
    "it uses Linux's names for files": ["sizes_from_a_windows_file", "rule_file_is_sought"],
    "Windows allows a command line 32,767 characters": ["array_advice.Advice.test_mc"],
    "Wine gives Linux's driver the parent's standard error": ["vectors_and_structs_keep"],
    "Wine cannot catch a crash on a thread of Linux's driver": ["wild_index_gets_one_message"],
}


def cases_of(suite):
    for test in suite:
        yield from cases_of(test) if isinstance(test, unittest.TestSuite) else [test]


def reason_to_skip(case, method):
    if "send_signal(" in inspect.getsource(method):
        return "Windows has no SIGTERM, and Wine's handler of SIGINT may deadlock within Linux's driver"
    return next((reason for reason, parts in LINUX_ONLY.items() if any(part in case.id() for part in parts)), None)


def load_tests(loader, tests, pattern):
    for case in cases_of(loader.loadTestsFromNames([f"test_{name}" for name in MODULES])):
        name = case.id().rsplit(".", 1)[1]
        if reason := reason_to_skip(case, getattr(case, name)):
            setattr(case, name, unittest.skip(reason)(lambda: None))
        tests.addTest(case)
    return tests
