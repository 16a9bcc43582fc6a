"""Gives each test the outcome of its script. A boot serves all the selected tests that want it."""
import pytest

pytest.register_assert_rewrite("harness")

from guests import boot_with  # noqa: E402


@pytest.fixture(scope="session")
def outcomes():
    return {}


@pytest.fixture
def run(request, outcomes):
    case = request.param
    if case not in outcomes:
        selected = (item.callspec.params.get("run") for item in request.session.items
                    if hasattr(item, "callspec"))
        cases = list(dict.fromkeys(each for each in selected if each and each.boot == case.boot))
        outcomes.update(dict.fromkeys(cases))  # a boot that fails is not tried again
        outcomes.update(boot_with(cases))
    outcome = outcomes[case]
    assert outcome, "the guest did not boot; see the first error"
    assert case.status in (None, outcome.status), f"status {outcome.status}:\n{outcome.output}"
    return outcome
