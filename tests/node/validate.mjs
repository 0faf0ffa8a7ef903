// Prints {file: [{code, pointer, message}]}: the Khronos validator's errors for each argument.
import { readFile } from "node:fs/promises";
import path from "node:path";
import validator from "gltf-validator";

const errors = {};
for (const file of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(await readFile(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(await readFile(path.resolve(path.dirname(file), decodeURIComponent(uri)))),
  });
  errors[file] = report.issues.messages.filter((message) => message.severity === 0);
}
console.log(JSON.stringify(errors));
