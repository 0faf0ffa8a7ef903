// Prints, for each GLB, the triangles that three.js draws under each of its top nodes.
import { readFile } from "node:fs/promises";
import { Texture } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node cannot decode images.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new Texture() });
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(blankTextures);

const files = [];
for (const file of process.argv.slice(2)) {
  const { scene } = await loader.parseAsync(new Uint8Array(await readFile(file)).buffer, "");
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
