"""Contracts that are long in one direction. Each ends in one ignored call, which an audit must still find."""

FAULT = "msg.sender.call{value: 1}('');"


def one_function(size):
    branches = "".join(f"if (a > {n}) {{ x += {n}; }} else {{ a = a + 1; }}\n" for n in range(size))
    return f"contract A {{ uint x; function f(uint a) public {{ {branches} {FAULT} }} }}"


def _repeated(code, size):
    state = "mapping(address => uint) m; uint[] l; uint x; address o; Token t;"
    body = "\n".join(code.replace("#", str(n)) for n in range(size))
    return f"contract A {{ {state} function f(uint a, address to) public {{ uint b; {body} {FAULT} }} }}"


def deposits(size):
    """Every call can be paired with every later write, and every reading of the balance with every other."""
    balance = "t.balanceOf(address(this))"
    return _repeated(f"b = {balance}; t.transferFrom(msg.sender, address(this), a); m[to] += {balance} - b;", size)


def signatures(size):
    return _repeated("require(ecrecover(keccak256(abi.encode(a, #)), 1, 0, 0) == o); x += a;", size)


def loops(size):
    return _repeated("l.push(a); for (uint i; i < l.length; i++) { x += l[i]; }", size)


def else_if(size):
    chain = " else ".join(f"if (a == {n}) x = {n};\n" for n in range(size))
    return f"contract A {{ uint x; function f(uint a) public {{ {chain} {FAULT} }} }}"


def expression(size):
    return f"contract A {{ uint x; function f(uint a) public {{ x = {' + '.join(['a'] * size)}; {FAULT} }} }}"


def one_file(size):
    functions = "".join(
        f"mapping(address => uint) m{n}; function f{n}(uint a) public {{ require(a > {n}); m{n}[msg.sender] += a; }}\n"
        for n in range(size)
    )
    return f"contract A {{ {functions} function f() public {{ {FAULT} }} }}"


def withdrawals(size):
    """Every function can be paired with every other, through the one variable that they share."""
    body = "(bool ok,) = msg.sender.call{value: a}(''); require(ok); total = a;"
    functions = "".join(f"function f{n}(uint a) public {{ {body} }}\n" for n in range(size))
    return f"contract A {{ uint total; {functions} function f() public {{ {FAULT} }} }}"


_USUAL = (
    "uint fee#; function setFee#(uint v) external onlyOwner { require(v < 1000); fee# = v; }",
    "function deposit#(uint a) external { require(!paused); t.transferFrom(msg.sender, address(this), a);"
    " m[msg.sender] += a; total += a; }",
    "function withdraw#(uint a) external { m[msg.sender] -= a; total -= a; t.transfer(msg.sender, a * rate / 1e4); }",
    "function pay#(address to, uint a) external { (bool ok,) = to.call{value: a}('');"
    " require(ok); m[msg.sender] -= a; }",
    "function share#(address user) external view returns (uint) { return m[user] * 1e18 / total; }",
    "function setRate#(uint v) external onlyOwner { rate = v; paused = v == 0; }",
)


def protocol(size):
    """The usual kinds of function, around a few variables that they share."""
    state = "address owner = msg.sender; Token t; bool paused; uint total; uint rate; mapping(address => uint) m;"
    functions = "\n".join(_USUAL[n % len(_USUAL)].replace("#", str(n)) for n in range(size))
    guard = "modifier onlyOwner() { require(msg.sender == owner); _; }"
    return f"pragma solidity ^0.8.0; contract A {{ {state} {guard} {functions} function f() public {{ {FAULT} }} }}"


def inheritance(size):
    chain = "".join(
        f"contract C{n + 1} is C{n} {{ uint x{n}; function f{n}(uint a) public {{ x{n} += a; }} }}\n"
        for n in range(size)
    )
    return f"contract C0 {{ function f() public {{ {FAULT} }} }} {chain}"


def diamonds(size):
    rows = "".join(
        f"contract L{n} is C{n} {{}} contract R{n} is C{n} {{}} contract C{n + 1} is L{n}, R{n} {{}}\n"
        for n in range(size)
    )
    return f"contract C0 {{ function f() public {{ {FAULT} }} }} {rows}"


def call_chain(size):
    chain = "".join(f"function g{n}(uint a) internal {{ x += a; g{n + 1}(a); }}\n" for n in range(size))
    return (
        f"contract A {{ uint x; function e(uint a) public {{ g0(a); }} {chain}"
        f" function g{size}(uint) internal {{ {FAULT} }} }}"
    )


def fan_out(size):
    chain = "".join(f"function g{n}() internal {{ g{n + 1}(); g{n + 1}(); }}\n" for n in range(size))
    return (
        f"contract A {{ uint x; function f() public {{ g0(); {FAULT} }} {chain}"
        f" function g{size}() internal {{ x += 1; }} }}"
    )


def recursion(size):
    ring = "".join(f"function g{n}() internal {{ g{(n + 1) % size}(); g{(n + 2) % size}(); }}\n" for n in range(size))
    return f"contract A {{ function f() public {{ g0(); {FAULT} }} {ring} }}"
