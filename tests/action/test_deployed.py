"""The Action fetches the ref whose layouts are live."""

import pytest


def vault(variables):
    return {"src/Vault.sol": f"/// @custom:oz-upgrades\ncontract Vault {{ {variables} }}"}


@pytest.fixture
def released(workflow):
    workflow.merged(vault("uint a;")).origin.git("tag", "--annotate", "--message=live", "v1")
    return workflow.merged(vault("uint a; uint b;") | {"sol-sentry.toml": 'deployed = "v1"'})


def test_only_what_is_deployed_is_frozen(released):
    assert released.pull_request(vault("uint a; uint x; uint b;")).run().status == 0
    outcome = released.pull_request(vault("uint x; uint a; uint b;")).run()
    assert outcome.status == 1
    assert "x is inserted, which moves a" in outcome.summary


def test_a_pull_request_cannot_turn_the_comparison_off(released):
    assert released.pull_request(vault("uint x; uint a;") | {"sol-sentry.toml": "deployed = false"}).run().status == 1


def test_a_ref_that_the_repository_lacks_fails_the_run(released):
    released.origin.git("tag", "--delete", "v1")
    outcome = released.pull_request(vault("uint a; uint b; uint c;")).run()
    assert outcome.status == 2
    assert "layouts were not compared with deployed" in outcome.summary
