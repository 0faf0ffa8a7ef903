// Prints, for each GLB, the triangles that three.js draws under each of its top nodes.
import { loadScene } from "./load.mjs";

const files = [];
for (const file of process.argv.slice(2)) {
  const scene = await loadScene(file);
  const triangles = {};
  for (const top of scene.children) {
    triangles[top.name] = 0;
    top.traverse((item) => {
      const copies = item.isInstancedMesh ? item.count : Number(Boolean(item.isMesh));
      if (copies) triangles[top.name] += (copies * item.geometry.index.count) / 3;
    });
  }
  files.push(triangles);
}
console.log(JSON.stringify(files));
