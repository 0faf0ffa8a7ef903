// Runs an export's level.ts against functions that pass their input on, then type-checks both the
// module and the values that it gave. Prints those values and tsc's complaints.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [folder, baseUrl] = process.argv.slice(2);
const here = dirname(fileURLToPath(import.meta.url));
const work = mkdtempSync(join(tmpdir(), "level-module-"));

function write(path, text) {
  mkdirSync(dirname(join(work, path)), { recursive: true });
  writeFileSync(join(work, path), text);
}

function compile() {
  const tsc = join(here, "node_modules", "typescript", "bin", "tsc");
  const result = spawnSync(process.execPath, [tsc, "-p", work], { encoding: "utf8" });
  return result.status === 0 ? "" : result.stdout + result.stderr;
}

try {
  for (const name of ["level.ts", "jgengine.json", "editor.scene.json"]) copyFileSync(join(folder, name), join(work, name));
  copyFileSync(join(here, "jgengine", "engine.d.ts"), join(work, "engine.d.ts"));
  const compilerOptions = { strict: true, module: "node16", target: "es2022", lib: ["es2022"], types: [], resolveJsonModule: true, esModuleInterop: true, outDir: "out", rootDir: "." };
  write("tsconfig.json", JSON.stringify({ compilerOptions, include: ["*.ts"] }));
  write("game.ts", `import type { GameConfig } from "game-config"; import { loadLevel } from "./level"; export const game: GameConfig = loadLevel();`);
  let complaints = compile();

  write("out/node_modules/@jgengine/core/editor/index.js", "exports.normalizeEditorLayers = (json) => json;");
  write("out/node_modules/@jgengine/core/world/features.js", `for (const kind of ["terrain", "road", "environment"]) exports[kind] = (config) => ({ ...config, kind });`);
  const level = createRequire(join(work, "out", "game.js"))("./level.js");
  const game = level.loadLevel({ baseUrl });
  write("game.ts", `import type { GameConfig } from "game-config"; export const game: GameConfig = ${JSON.stringify(game)};`);
  complaints += compile();
  console.log(JSON.stringify({ game, water: level.waterUrl({ baseUrl }) ?? null, complaints }));
} finally {
  rmSync(work, { recursive: true });
}
