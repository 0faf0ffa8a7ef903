// Prints, for each GLB, the corners of every triangle as three.js's own loader decodes them.
import { loadScene } from "./load.mjs";

const files = [];
for (const file of process.argv.slice(2)) {
  const corners = {};
  (await loadScene(file)).traverse((item) => {
    if (!item.isMesh) return;
    for (const [name, values] of Object.entries(item.geometry.attributes)) {
      corners[name] ??= [];
      for (const row of item.geometry.index.array) {
        corners[name].push(Array.from({ length: values.itemSize }, (_, c) => values.getComponent(row, c)));
      }
    }
  });
  files.push(corners);
}
console.log(JSON.stringify(files));
