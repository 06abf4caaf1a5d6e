// Reads {sources, pairs} on stdin. Writes, for each pair of contracts' names, whether OpenZeppelin's checker lets the
// second replace the first. A third item says whether it is to allow renames.
const core = require("@openzeppelin/upgrades-core");
const solc = require("solc");

const { sources, pairs } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const input = {
  language: "Solidity",
  sources: Object.fromEntries(Object.entries(sources).map(([name, content]) => [name, { content }])),
  settings: { outputSelection: { "*": { "": ["ast"], "*": ["storageLayout"] } } },
};
function compile(request) {
  const output = JSON.parse(solc.compile(JSON.stringify(request)));
  const error = output.errors?.find((each) => each.severity === "error");
  if (error) throw new Error(error.formattedMessage);
  // The checker tells contracts apart by their bytecode, which is slow to make and has no part in a layout.
  for (const [file, contracts] of Object.entries(output.contracts)) {
    for (const [name, contract] of Object.entries(contracts)) {
      contract.evm = { bytecode: { object: Buffer.from(`${file}:${name}`).toString("hex"), linkReferences: {} } };
    }
  }
  return output;
}
const version = solc.version().split("+")[0];
const output = compile(input);
const namespaced = compile(core.makeNamespacedInput(input, output, version));
const data = core.validate(output, core.solcInputOutputDecoder(input, output), version, input, namespaced);
const layout = (name) => core.getStorageLayout(data, core.getContractVersion(data, name));
function accepts([old, next, unsafeAllowRenames]) {
  try {
    const passes = (options) => core.getStorageUpgradeReport(layout(old), layout(next), core.withValidationDefaults(options)).ok;
    return passes({}) || passes({ unsafeAllowRenames });
  } catch (error) {
    if (error instanceof core.UpgradesError) return false; // it does not support recursive types
    throw error;
  }
}
console.log(JSON.stringify(pairs.map(accepts)));
