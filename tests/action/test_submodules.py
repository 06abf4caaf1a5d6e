"""A submodule's commits are fetched, whether or not the checkout has either."""

import pytest

from tests.cli.test_dependencies import GROWN, STORE, book


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [("../vaults", 1, "fee is inserted"), ("/on/no/server", 2, "lib/store moves to another commit")],
)
def test_a_bump_under_an_upgradeable_contract(workflow, address, status, said):
    origin = workflow.origin
    old, new = (origin.commit({"Store.sol": code}) for code in (STORE, GROWN))
    (origin.folder / "lib/store").mkdir(parents=True)
    modules = f'[submodule "store"]\n\tpath = lib/store\n\turl = {address}\n'
    origin.git("update-index", "--add", "--cacheinfo", f"160000,{old},lib/store")
    workflow.merged({"Store.sol": None, ".gitmodules": modules, "foundry.toml": "", "src/Book.sol": book()})
    origin.git("update-index", "--cacheinfo", f"160000,{new},lib/store")
    outcome = workflow.pull_request({}).run()
    assert (outcome.status, said in outcome.summary) == (status, True), outcome.log
