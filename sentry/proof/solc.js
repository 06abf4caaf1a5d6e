// Standard JSON on standard input, compiled by the npm package `solc` in the folder that is named first.
const text = require("fs").readFileSync(0, "utf8");

// A small job is over before optimising the compiler's own WebAssembly would pay.
if (text.length < 50000) require("v8").setFlagsFromString("--liftoff-only");
const solc = require(process.argv[2]);

if (solc.compileStandardWrapper) {
  process.stdout.write(solc.compileStandardWrapper(text)); // before 0.6, `compile` took another format
} else {
  // The request is passed on the compiler's stack, which 2 MB overflow. What the callback returns goes on its heap.
  const request = JSON.parse(text);
  const given = request.sources;
  request.sources = Object.fromEntries(Object.keys(given).map((name) => [name, { urls: [name] }]));
  const read = (name) => (Object.hasOwn(given, name) ? { contents: given[name].content } : { error: "File not found" });
  process.stdout.write(solc.compile(JSON.stringify(request), { import: read }));
}
