// Reads {sources, folders} on stdin, and writes the compiler's output with each contract's storage layouts.
// An import that is not among the sources is looked for in the folders.
const fs = require("fs");
const path = require("path");
const solc = require("solc");

const { sources, folders } = JSON.parse(fs.readFileSync(0, "utf8"));
const input = {
  language: "Solidity",
  sources: Object.fromEntries(Object.entries(sources).map(([name, content]) => [name, { content }])),
  settings: { outputSelection: { "*": { "*": ["storageLayout", "transientStorageLayout"] } } },
};
const find = (name) => {
  const file = folders.map((folder) => path.join(folder, name)).find(fs.existsSync);
  return file ? { contents: fs.readFileSync(file, "utf8") } : { error: "not found" };
};
console.log(solc.compile(JSON.stringify(input), { import: find }));
