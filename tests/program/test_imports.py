import pytest

from sentry.solidity.program.imports import KNOWN_PREFIX, ImportResolver


class Files(dict):
    def read(self, path):
        return self[path] if isinstance(self[path], bytes) else self[path].encode()

    def is_file(self, path):
        return path in self

    def real_path(self, path):
        return path

    def list_folder(self, path):
        prefix = f"{path}/" if path else ""
        return sorted({each.removeprefix(prefix).split("/")[0] for each in self if each.startswith(prefix)})


def toml(*remappings):
    return f"[profile.default]\nremappings = {list(remappings)}\n"


@pytest.mark.parametrize(
    ("importer", "spec", "expected", "others"),
    [
        ("src/a/A.sol", "../B.sol", "src/B.sol", {}),
        ("src/A.sol", ".\\\\b\\\\B.sol", "src/b/B.sol", {}),
        ("src/a/A.sol", "src/B.sol", "src/B.sol", {}),
        ("p/src/A.sol", "B.sol", "p/B.sol", {"p/foundry.toml": "", "p/src/B.sol": ""}),
        ("src/A.sol", "x/B.sol", "v/B.sol", {"remappings.txt": "# x/=no/\n\nnonsense\nx/=v\n", "no/B.sol": ""}),
        ("src/A.sol", "x/y/B.sol", "long/B.sol", {"remappings.txt": "x/=s/\nx/y/=long/", "s/y/B.sol": ""}),
        ("src/A.sol", "x/B.sol", "v/B.sol", {"remappings.txt": "x/=v/\r\n".encode("utf-16")}),
        ("src/A.sol", "x/B.sol", "v/B.sol", {"foundry.toml": "\ufeff" + toml("x/=v/").replace("\n", "\r\n")}),
        ("src/A.sol", "x/B.sol", "v/B.sol", {"foundry.toml": "[default]\nremappings = ['x/=v/']"}),
        ("A.sol", "x/B.sol", "v/B.sol", {"foundry.toml": "[default]\nremappings = ['x/=v/']\n[profile.ci]\nruns = 1"}),
        (
            "lib/a/A.sol",
            "x/B.sol",
            "v/B.sol",
            {"remappings.txt": "x/=v/", "lib/a/remappings.txt": "x/=", "lib/a/B.sol": ""},
        ),
        ("A.sol", "x/B.sol", "dependencies/x-1.2.0/B.sol", {"remappings.txt": "x/=dependencies/x-1.1.0/"}),
        ("p/src/A.sol", "x/B.sol", "v/B.sol", {"p/foundry.toml": toml("x/=../v/")}),
        ("p/A.sol", "x/B.sol", "p/v/B.sol", {"p/remappings.txt": "x/=v/", "remappings.txt": "x/=v/", "v/B.sol": ""}),
        ("src/A.sol", "x/B.sol", "lib/x/src/B.sol", {}),
        ("src/A.sol", "x/src/B.sol", "lib/x/src/B.sol", {}),
        ("src/A.sol", "x/B.sol", "lib/y/lib/x/contracts/B.sol", {}),
        ("src/A.sol", "x/B.sol", "deps/x/src/B.sol", {"foundry.toml": "[profile.default]\nlibs = ['deps']"}),
        ("src/A.sol", "@y/B.sol", "lib/x/c/B.sol", {"lib/x/remappings.txt": "@y/=c/"}),
        ("A.sol", "@openzeppelin/contracts/ERC20.sol", "lib/openzeppelin-contracts/contracts/ERC20.sol", {}),
        ("p/q/A.sol", "@x/y/B.sol", "p/node_modules/@x/y/B.sol", {"node_modules/@x/y/B.sol": ""}),
        ("A.sol", "@x/y@4.9.3/B.sol", "node_modules/@x/y/B.sol", {}),
        ("p/a/A.sol", "@x/b/B.sol", "p/b/B.sol", {"p/a/package.json": "[", "p/b/package.json": '{"name": "@x/b"}'}),
    ],
)
def test_files_on_disk(importer, spec, expected, others):
    resolver = ImportResolver(Files({importer: "", expected: "found", **others}))
    assert resolver.resolve(importer, spec) == expected
    assert resolver.read(expected) == b"found"
    assert resolver.problems == []


@pytest.mark.parametrize(
    "exports",
    [
        '{"./*": "./src/*"}',
        '{"./*": "./other/*", "./a/*.sol": {"types": "./other/a/*.sol", "default": "./src/a/*.sol"}}',
        '{"./*": null, "./a/B.sol": ["./src/a/B.sol"]}',
    ],
)
@pytest.mark.parametrize("folder", ["node_modules/@x/y", "p/y"])
def test_a_packages_exports_are_followed(exports, folder):
    files = {f"{folder}/{name}/a/B.sol": "" for name in ("src", "other")} | {"p/own/package.json": "{}"}
    files[f"{folder}/package.json"] = f'{{"name": "@x/y", "exports": {exports}}}'
    assert ImportResolver(Files(files)).resolve("p/own/A.sol", "@x/y/a/B.sol") == f"{folder}/src/a/B.sol"


def test_a_context_limits_a_remapping():
    files = Files({"remappings.txt": "x/=new/\nsrc/Old.sol:x/=old/", "old/B.sol": "", "new/B.sol": ""})
    resolver = ImportResolver(files)
    assert [resolver.resolve(f"src/{name}.sol", "x/B.sol") for name in ("Old", "New")] == ["old/B.sol", "new/B.sol"]


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        ("@openzeppelin/contracts/token/ERC20/ERC20.sol", "openzeppelin/ERC20"),
        ("@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol", "openzeppelin/OwnableUpgradeable"),
        ("OpenZeppelin/openzeppelin-contracts@4.1.0/contracts/draft-EIP712.sol", "openzeppelin/EIP712"),
        ("@rari-capital/solmate/src/tokens/ERC20.sol", "solmate/ERC20"),
        ("../lib/solady/src/auth/Ownable.sol", "solady/Ownable"),
        ("../node_modules/fork/Ownable.sol", "openzeppelin/Ownable"),
        ("@aave/core-v3/contracts/dependencies/openzeppelin/contracts/IERC20.sol", "openzeppelin/IERC20"),
        ("@uniswap/v3-core/contracts/libraries/SafeCast.sol", "uniswap/SafeCast"),
        ("short/ERC20.sol", "solmate/ERC20"),
    ],
)
def test_missing_libraries_have_models(spec, model):
    resolver = ImportResolver(Files({"remappings.txt": "short/=lib/solmate/src/"}))
    path = resolver.resolve("src/A.sol", spec)
    assert path == f"{KNOWN_PREFIX}{model}.sol"
    assert model.partition("/")[2].encode() in resolver.read(path)


@pytest.mark.parametrize(
    "spec", ["./Ownable.sol", "./lib/Math.sol", "@other/Ownable.sol", "solmate/Nothing.sol", "", "/x/B.sol", "a\0b"]
)
def test_other_missing_imports_resolve_to_nothing(spec):
    assert ImportResolver(Files()).resolve("src/A.sol", spec) is None


@pytest.mark.parametrize(("content", "line"), [("[profile.default]\nremappings = ]", 2), (b"\x00\x01\x00\x00", None)])
def test_a_broken_foundry_toml_is_reported_once(content, line):
    resolver = ImportResolver(Files({"foundry.toml": content, "lib/x/src/B.sol": ""}))
    assert {resolver.resolve(importer, "x/B.sol") for importer in ("a/A.sol", "b/A.sol")} == {"lib/x/src/B.sol"}
    assert [problem[:3] for problem in resolver.problems] == [("syntax", "foundry.toml", line)]


@pytest.mark.parametrize("content", ["profile = 1", "[profile]\ndefault = 1", "[profile.default]\nremappings = [1]"])
def test_odd_values_in_foundry_toml_are_passed_over(content):
    assert ImportResolver(Files({"foundry.toml": content, "x/B.sol": ""})).resolve("A.sol", "x/B.sol") == "x/B.sol"
