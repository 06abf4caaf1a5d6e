"""Contracts with one plain bug each, and their mended twins."""

_PAY = """\
        (bool ok,) = msg.sender.call{value: due}("");
        require(ok);
"""
_CLEAR = "        balances[msg.sender] = 0;\n"
_VAULT = """\
pragma solidity ^0.8.20;

contract Vault {
    mapping(address => uint256) balances;

    function deposit() external payable {
        balances[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 due = balances[msg.sender];
%s    }
}
"""
REENTRANT = _VAULT % (_PAY + _CLEAR)
SAFE = _VAULT % (_CLEAR + _PAY)
CALL_LINE = 12
MOVED = "// A header.\n\n\n" + REENTRANT.replace("    ", "\t").replace("(bool ok,) = ", "(bool ok, )  =  ")

UNCHECKED = """\
pragma solidity ^0.8.20;

interface IERC20 {
    function transfer(address to, uint256 amount) external returns (bool);
}

contract Rescue {
    address owner = msg.sender;
    uint256 public rescued;
    function rescue(IERC20 token, uint256 amount) external {
        require(msg.sender == owner);
        token.transfer(owner, amount);
        rescued += amount;
    }
}
"""

OWNED = """\
pragma solidity ^0.8.20;

abstract contract Owned {
    address owner = msg.sender;

    function authorize() internal view {
        require(msg.sender == owner);
    }
}
"""
OWNED_WITHOUT_GUARD = OWNED.replace("        require(msg.sender == owner);\n", "")
TREASURY = """\
pragma solidity ^0.8.20;

import "./Owned.sol";

contract Treasury is Owned {
    receive() external payable {}

    function setOwner(address next) external {
        authorize();
        owner = next;
    }

    function sweep() external {
        require(msg.sender == owner);
        (bool ok,) = owner.call{value: address(this).balance}("");
        require(ok);
    }
}
"""


def ignored(source, comment="// sol-sentry: ignore[reentrancy] the caller is trusted"):
    return source.replace("(bool ok,", f"{comment}\n        (bool ok,")


def renamed(source, name):
    return source.replace("contract Vault", f"contract {name}")


SET_CAP = "function setCap(uint256 next) external"
GUARDED = f"""\
pragma solidity ^0.8.20;

contract Capped {{
    address owner = msg.sender;
    uint256 cap;
    uint256 total;
    modifier onlyOwner() {{ require(msg.sender == owner); _; }}
    {SET_CAP} onlyOwner {{
        cap = next;
    }}
    function put() external payable {{
        total += msg.value;
        require(total <= cap);
    }}
}}
"""
UNGUARDED = GUARDED.replace("external onlyOwner", "external")


def accepted(code, reason, above=SET_CAP):
    return code.replace(above, f"// sol-sentry: ignore[regression] {reason}\n{above}")
