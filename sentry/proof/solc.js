// Standard JSON on standard input, compiled by the npm package `solc` in the folder that is named first.
const fs = require("fs");
const solc = require(process.argv[2]);

// Before 0.5, `compile` took another format.
const compile = solc.compileStandardWrapper || solc.compile;
process.stdout.write(compile(fs.readFileSync(0, "utf8")));
