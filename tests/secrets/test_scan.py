import pytest
from mnemonic import Mnemonic

from sentry.rules.secrets.masking import redact, without
from sentry.rules.secrets.scan import scan
from sentry.support.keccak import keccak256
from tests.secrets.fakes import AWS, DEVELOPMENT_PHRASE, GITHUB, KEY, ORDER, RPC, development_key, drawn, key, phrase


def found(text, path="Deploy.s.sol"):
    return [(s.kind, text[s.start : s.end], "lead" if s.lead else "alert") for s in scan(text, path) if not s.public]


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("A.sol", "uint256 constant DEPLOYER_PRIVATE_KEY = 0x%s;"),
        ("A.sol", "uint256 alicePk =\n    0x%s;"),
        ("A.sol", "uint256 ownerKey = uint256(0x%s);"),
        ("A.sol", "privateKeys[0] = 0x%s;"),
        ("A.sol", "vm.startBroadcast(0x%s);"),
        ("A.sol", 'vm.envOr("PRIVATE_KEY", uint256(0x%s));'),
        ("A.sol", "// Private key: 0x%s"),
        (".env", "PRIVATE_KEY=%s"),
        (".env", "A=1\nexport MAINNET_KEY='0x%s' # mine"),
        (".secret", "%s\n"),
        ("hardhat.config.ts", 'mainnet: { url: URL, accounts: [\n process.env.A,\n "0x%s"] }'),
        ("hardhat.config.ts", 'const k = process.env.PRIVATE_KEY || "0x%s";'),
        ("deploy.js", 'new ethers.Wallet(\n  "0x%s",\n  provider)'),
        ("deploy.py", 'Account.from_key("0x%s")'),
        ("deploy.sh", "forge script Deploy \\\n  --private-key 0x%s"),
        ("keys.json", '{"address": "0x12", "privateKey": "0x%s"}'),
    ],
)
def test_a_key_is_known_by_its_use(path, template):
    assert found(template % KEY, path) == [("private_key", KEY, "alert")]


def test_a_roles_id_is_no_key():
    assert found(f"const ROTATE_SIGNING_KEYS = '0x{keccak256(b'ROTATE_SIGNING_KEYS').hex()}'", "roles.js") == []
    assert found(f"const ROTATE_SIGNING_KEYS = '0x{KEY}'", "roles.js") == [("private_key", KEY, "alert")]


def test_every_key_of_a_long_list_is_found():
    keys = [key(seed) for seed in range(9)]
    listed = "".join(f'  "0x{each}", // an account\n' for each in keys)
    assert [value for _, value, _ in found(f"accounts: [\n{listed}]", "hardhat.config.js")] == keys


@pytest.mark.parametrize(
    "template",
    [
        "bytes32 constant PERMIT_TYPEHASH = 0x%s;",
        "bytes32 private constant OWNER_KEY = 0x%s;",
        "bytes32 constant private KEY = 0x%s;",
        "bytes32 keyHash = 0x%s;",
        "uint256 constant PRIVATE_KEY_SLOT = 0x%s;",
        "uint256 constant PUBLIC_KEY_X = 0x%s;",
        "uint256 privateKey; uint256 constant P = 0x%s;",
        "vm.sign(privateKey, 0x%s);",
        "require(privateKey < 0x%s);",
        "uint256 privateKey = 0x%s00;",
        "sstore(0x%s, key)",
        '"transactionHash": "0x%s"',
    ],
)
def test_other_32_byte_constants_are_not_keys(template):
    assert found(template % KEY) == []


@pytest.mark.parametrize(
    "value",
    ["0" * 63 + "1", "ab" * 32, "1234567890abcdef" * 4, f"{ORDER - 1:x}", ("9876543210" * 7)[:64], (KEY[:20] * 4)[:64]],
)
def test_a_pattern_is_not_a_key(value):
    assert found(f"PRIVATE_KEY=0x{value}") == []


@pytest.mark.parametrize(
    ("template", "tier"),
    [
        ('accounts: [{ privateKey: "0x%s", balance: RICH }]', "lead"),
        ('{"balance": "1000",\n "secretKey": "0x%s"}', "lead"),
        ('{ address: "0x12", privateKey: "0x%s", balance: "3.2" }', "alert"),
        ('{ privateKey: "0x%s" }, { balance: 1 }', "alert"),
    ],
)
def test_an_account_of_a_local_chain_is_a_lead(template, tier):
    assert found(template % KEY, "accounts.js") == [("private_key", KEY, tier)]


@pytest.mark.parametrize(
    ("path", "size", "tier"), [("test/A.sol", 5, "lead"), ("test/A.sol", 4, "alert"), ("script/A.s.sol", 5, "alert")]
)
def test_a_long_list_in_a_test_is_a_fixture_and_a_key_beside_it_is_not(path, size, tier):
    listed = ", ".join(f"0x{key(seed + 1)}" for seed in range(size))
    text = f"// é金\nuint256[] pks = [{listed}];\nuint256 deployerKey = 0x{KEY};"
    assert [each for _, _, each in found(text, path)] == [tier] * size + ["alert"]
    assert key(1) not in redact(text)


def test_a_vague_name_makes_a_lead():
    assert found(f"bytes32 secret = 0x{KEY};") == [("private_key", KEY, "lead")]


def test_development_keys_are_public():
    texts = [*(f"PRIVATE_KEY=0x{development_key(n).upper()}" for n in range(20)), f'mnemonic: "{DEVELOPMENT_PHRASE}"']
    assert all("Anvil" in secret.public for text in texts for (secret,) in [scan(text)])


@pytest.mark.parametrize("words", [12, 15, 18, 21, 24])
@pytest.mark.parametrize("template", ['MNEMONIC="%s"\n', "%s", "// the words are: %s.", "%s\n"])
def test_a_phrase_is_found(words, template):
    assert found(template % phrase(words)) == [("mnemonic", phrase(words), "alert")]


def test_a_phrase_may_be_wrapped_or_follow_a_listed_word():
    wrapped = phrase(24).replace(" ", "\n  ", 3)
    for text in (wrapped, f"seed phrase {phrase()}"):
        assert found(f'"{text}"') == [("mnemonic", text, "alert")]


@pytest.mark.parametrize("space", ["\t", "\n", "\u00a0", "\u3000", "\x1f"])
def test_any_white_space_may_part_a_phrases_later_words(space):
    first, _, rest = phrase().partition(" ")
    spaced = f"{first} {rest.replace(' ', space)}"
    assert found(f'"{spaced}"') == [("mnemonic", spaced, "alert")]


def test_a_wrong_checksum_is_a_lead_and_prose_is_nothing():
    words = phrase().split()
    assert not Mnemonic("english").check(mistyped := " ".join([*words[:11], "zoo"]))
    assert found(mistyped) == [("mnemonic", mistyped, "lead")]
    assert found("// this will send the full amount from one owner into the other vault when they call") == []
    assert found(" ".join(Mnemonic("english").wordlist)) == []


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("token: %s", GITHUB),
        ("x %s", "github_pat_" + drawn(82)),
        ("AWS_ACCESS_KEY_ID=%s", AWS),
        ('aws_secret_access_key = "%s"', drawn(40)),
        ('mainnet = "https://eth-mainnet.g.alchemy.com/v2/%s"', RPC),
        ("wss://mainnet.infura.io/ws/v3/%s", KEY[:32]),
        ("https://rpc.ankr.com/eth/%s", KEY),
        ("https://a-b-c.quiknode.pro/%s/", KEY[:40]),
    ],
)
def test_a_token_is_found(template, value):
    assert found(template % value, "foundry.toml") == [("api_token", value, "alert")]


@pytest.mark.parametrize(
    "text",
    [
        "https://mainnet.infura.io/v3/${INFURA_KEY}",
        "https://eth-mainnet.g.alchemy.com/v2/INSERT_ALCHEMY_V2_KEY_HERE",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        f"https://files.example/a?X-Amz-Credential={AWS}%2F",
        f"REWARD_TOKEN=0x{KEY[:40]}",
        f'ipfsHash = "{drawn(46)}"',
        'password = "aaaabbbbccccdddd1111eeee"',
    ],
)
def test_a_placeholder_or_a_public_value_is_nothing(text):
    assert found(text, ".env") == []


def test_a_random_value_with_a_secrets_name_is_a_lead():
    assert found(f"ETHERSCAN_API_KEY={drawn(34)}\n", ".env") == [("high_entropy", drawn(34), "lead")]


def test_redaction_covers_copies_and_pieces():
    assert redact(f"pk = 0x{KEY};\nuse(0x{KEY});") == f"pk = 0x{'*' * 64};\nuse(0x{'*' * 64});"
    assert without(f"calls f(0x{KEY[:20].upper()}...)", [KEY]) == f"calls f(0x{'*' * 20}...)"
    assert set(without(str(int(KEY, 16)), [KEY])) == {"*"}
