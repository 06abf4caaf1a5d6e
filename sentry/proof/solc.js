// Standard JSON on standard input, compiled by the npm package `solc` in the folder that is named first.
const request = require("fs").readFileSync(0, "utf8");

// A small job is over before optimising the compiler's own WebAssembly would pay.
if (request.length < 50000) require("v8").setFlagsFromString("--liftoff-only");
const solc = require(process.argv[2]);

// Before 0.5, `compile` took another format.
process.stdout.write((solc.compileStandardWrapper || solc.compile)(request));
