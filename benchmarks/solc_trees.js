// Reads a JSON list of sources on stdin. Writes a line for each: the compiler's tree, or null if it does not parse.
const solc = require("solc");

for (const content of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  const input = {
    language: "Solidity",
    sources: { "a.sol": { content } },
    settings: { stopAfter: "parsing", outputSelection: { "*": { "": ["ast"] } } },
  };
  const output = JSON.parse(solc.compile(JSON.stringify(input)));
  console.log(JSON.stringify(output.sources?.["a.sol"]?.ast ?? null));
}
