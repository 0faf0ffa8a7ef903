// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
//
//     defineGame({ ...loadLevel({ baseUrl: "/levels/valley/" }), /* the rest of your game */ });
import { normalizeEditorLayers } from "@jgengine/core/editor/index";
import { environment, road, terrain } from "@jgengine/core/world/features";

import sceneJson from "./editor.scene.json";
import configJson from "./jgengine.json";

type Point = [x: number, y: number, z: number];

export interface LevelModel {
  url: string;
  scale?: number;
  y?: number;
  targetHeight?: number;
  anchor?: "center" | "origin";
  dims?: { footprint: { w: number; d: number }; center: { x: number; z: number }; minY: number; maxY?: number };
  variants?: { levels: { url: string; maxDistance?: number }[]; hysteresis?: number };
}

export interface LevelSound {
  id: string;
  bus: string;
  url?: string;
}

export interface LevelZone {
  id: string;
  sound: string;
  shape: { kind: "sphere"; center: Point; radius: number } | { kind: "box"; min: Point; max: Point };
  crossfade?: number;
  gain?: number;
}

export interface LevelOptions {
  /** Where the level's folder is served. By default, beside the page. */
  baseUrl?: string;
}

interface Config {
  terrain?: Parameters<typeof terrain>[0];
  roads: Parameters<typeof road>[0][];
  clearings: { x: number; z: number; radius: number; feather?: number }[];
  objectModels: Record<string, LevelModel>;
  entityModels: Record<string, LevelModel>;
  sceneScatterModels: Record<string, LevelModel>;
  audio: { sounds: Record<string, LevelSound>; buses: Record<string, { id: string; gain?: number }>; zones: LevelZone[] };
  water?: string;
}

// TypeScript widens what it imports from JSON: pairs to lists, and fixed words to strings.
const config = configJson as unknown as Config;
const scene = sceneJson as unknown as Parameters<typeof normalizeEditorLayers>[0];

/** The parts of `defineGame`'s config that describe this level. */
export function loadLevel(options: LevelOptions = {}) {
  const editorLayers = normalizeEditorLayers(serveLayers(scene, options));
  const models = (table: Record<string, LevelModel>) => mapValues(table, (model) => serveModel(model, options));
  return {
    world: environment({
      terrain: config.terrain && terrain(config.terrain),
      roads: config.roads.map((item) => road(item)),
      sculpt: editorLayers.terrain,
      clearings: config.clearings,
    }),
    editorLayers,
    objectModels: models(config.objectModels),
    entityModels: models(config.entityModels),
    sceneScatterModels: models(config.sceneScatterModels),
    audio: { ...config.audio, sounds: mapValues(config.audio.sounds, (sound) => serve(sound, options)) },
  };
}

/** A GLB of the level's water, to add to the scene at the origin, if the level has any. */
export function waterUrl(options: LevelOptions = {}): string | undefined {
  return serve({ url: config.water }, options).url;
}

function serve<T extends { url?: string }>(item: T, { baseUrl = "" }: LevelOptions): T {
  const separator = baseUrl === "" || baseUrl.endsWith("/") ? "" : "/";
  return item.url === undefined ? item : { ...item, url: baseUrl + separator + item.url };
}

function serveModel(model: LevelModel, options: LevelOptions): LevelModel {
  const served = serve(model, options);
  if (model.variants === undefined) return served;
  const levels = model.variants.levels.map((level) => serve(level, options));
  return { ...served, variants: { ...model.variants, levels } };
}

function serveLayers<T>(document: T, options: LevelOptions): T {
  const sculpt = (document as { terrain?: { layers?: { materialMaps?: Record<string, string> }[] } }).terrain;
  if (sculpt?.layers === undefined) return document;
  const layers = sculpt.layers.map((layer) =>
    layer.materialMaps === undefined
      ? layer
      : { ...layer, materialMaps: mapValues(layer.materialMaps, (url) => serve({ url }, options).url) },
  );
  return { ...document, terrain: { ...sculpt, layers } };
}

function mapValues<T>(table: Record<string, T>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));
}
