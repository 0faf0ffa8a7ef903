// Loads a GLB with three.js's own loader.
import { readFile } from "node:fs/promises";
import { Texture } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node cannot decode images.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new Texture() });
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(blankTextures);

export async function loadScene(file) {
  return (await loader.parseAsync(new Uint8Array(await readFile(file)).buffer, "")).scene;
}
