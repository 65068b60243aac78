from tests.support.platforms import mturk, prolific  # noqa: F401
