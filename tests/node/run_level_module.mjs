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
  write("game.ts", `import type { GameConfig } from "game-config"; import { walkableLevel } from "./level"; export const game: GameConfig = walkableLevel();`);
  let complaints = compile();

  write("out/node_modules/@jgengine/core/editor/index.js", "exports.normalizeEditorLayers = (json) => json;");
  write("out/node_modules/@jgengine/core/world/features.js", `for (const kind of ["terrain", "road", "environment", "sky", "ocean"]) exports[kind] = (config) => ({ ...config, kind });`);
  const level = createRequire(join(work, "out", "game.js"))("./level.js");
  const game = level.walkableLevel({ baseUrl });
  const spawned = [];
  game.loop.onNewPlayer({ player: { userId: "ada" }, scene: { entity: { spawn: (...given) => spawned.push(given) } } });
  const ids = new Set(game.editorLayers.markers.map((marker) => marker.catalogId).filter(Boolean));
  const catalog = Object.fromEntries([...ids].map((id) => [id, game.content.objectById(id) ?? null]));
  const dry = level.loadLevel({ baseUrl, water: false });
  const features = createRequire(join(work, "out", "game.js"))("@jgengine/core/world/features");
  features.road = ({ path }) => ({ kind: "road", path }); // As in 0.14, it drops what it does not know.
  const older = level.loadLevel({ baseUrl }).world.terrain ?? null;
  write("game.ts", `import type { GameConfig } from "game-config"; export const game: GameConfig = ${JSON.stringify(game)};`);
  complaints += compile();
  console.log(JSON.stringify({ game, spawned, catalog, dry, older, water: level.waterUrl({ baseUrl }) ?? null, complaints }));
} finally {
  rmSync(work, { recursive: true });
}
