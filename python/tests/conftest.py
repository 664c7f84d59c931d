"""What a test shows of the translation, it shows on the reference, which compiles nothing. Devices get the rest."""
import pytest

import lockstep as ls


@pytest.fixture
def reference():
    ls.use("reference")
    yield
    ls.use(None)
