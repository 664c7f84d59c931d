"""The commands' own tests from tests/program, under Wine."""
import unittest

MODULES = ["array_advice", "array_files", "hashlife", "life", "numpy_spellings", "whole_numbers"]
LINUX_ONLY: dict[str, str] = {}


def cases_of(suite):
    for test in suite:
        yield from cases_of(test) if isinstance(test, unittest.TestSuite) else [test]


def load_tests(loader, tests, pattern):
    for case in cases_of(loader.loadTestsFromNames([f"test_{name}" for name in MODULES])):
        name = case.id().rsplit(".", 1)[1]
        if name in LINUX_ONLY:
            setattr(case, name, unittest.skip(LINUX_ONLY[name])(lambda: None))
        tests.addTest(case)
    return tests
