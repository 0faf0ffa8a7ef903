// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
//
//     defineGame(walkableLevel({ baseUrl: "/levels/valley/" }));
import { normalizeEditorLayers } from "@jgengine/core/editor/index";
import { environment, ocean, road, sky, terrain } from "@jgengine/core/world/features";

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
  /** False leaves the water out, for a game that adds `waterUrl()` itself. */
  water?: boolean;
}

export interface LevelHitbox {
  name: string;
  purpose: "physical";
  blocks: boolean;
  shape: { kind: "aabb"; halfExtents: Point; offset: Point };
}

interface Lamp {
  position: Point;
  color: string;
  intensity: number;
  castShadow: boolean;
}

interface Rendering {
  look?: "flat";
  lighting: { hemisphere?: { skyColor: string; groundColor: string; intensity: number }; directional: Lamp[]; point: Lamp[]; spot: Lamp[] };
  postProcessing: { toneMapping: "linear" | "agx" | "aces"; exposure: number; bloom: false; ao: false; grade: false };
  environmentSource?: { kind: "hdri"; url: string; rotation: number; intensity: number };
}

interface NewPlayerContext {
  player: { userId: string };
  scene: {
    entity: {
      spawn(kind: string, options: { id: string; role: "player"; position: Point; rotationY: number; movement: { walkSpeed: number } }): unknown;
    };
  };
}

type Maps = Record<string, string>;
type Road = Parameters<typeof road>[0];

interface Config {
  name: string;
  terrain?: Parameters<typeof terrain>[0];
  roads: Road[];
  clearings: { x: number; z: number; radius: number; feather?: number }[];
  objectModels: Record<string, LevelModel>;
  entityModels: Record<string, LevelModel>;
  sceneScatterModels: Record<string, LevelModel>;
  audio: { sounds: Record<string, LevelSound>; buses: Record<string, { id: string; gain?: number }>; zones: LevelZone[] };
  /** By catalog id. Each box is its middle and its half extents. */
  hitboxes: Record<string, [...Point, ...Point][]>;
  sceneScatterSolids: Record<string, { radius: number; height: number }>;
  water?: string;
  sea?: NonNullable<Parameters<typeof ocean>[0]>;
  sky: Parameters<typeof sky>[0];
  rendering: Rendering;
  drawDistance: number;
  physics: { gravity: number; jumpVelocity: number };
  movement: { stepHeight: number; backpedalMult: number; collideObjects: boolean };
  player: { position: Point; rotationY: number; walkSpeed: number };
}

// TypeScript widens what it imports from JSON: pairs to lists, and fixed words to strings.
const config = configJson as unknown as Config;
const scene = sceneJson as unknown as Parameters<typeof normalizeEditorLayers>[0];

const RIVERS = "@rivers";
const UNSEEN = "@solid-";

/** The parts of `defineGame`'s config that describe this level, both flat and in the newer groups. */
export function loadLevel(options: LevelOptions = {}) {
  const document = normalizeEditorLayers(serveLayers(scene, options));
  const markers = document.markers.filter((marker) => options.water !== false || marker.catalogId !== RIVERS);
  const editorLayers = { ...document, markers };
  const models = (table: Record<string, LevelModel>) => mapValues(table, (model) => serveModel(model, options));
  const unseen = Object.keys(config.hitboxes).filter((id) => id.startsWith(UNSEEN));
  const placed = {
    editorLayers,
    objectModels: models(config.objectModels),
    entityModels: models(config.entityModels),
    objectStyles: Object.fromEntries(unseen.map((id) => [id, { hidden: true }])),
  };
  const source = config.rendering.environmentSource;
  const rendering = { ...config.rendering, ...(source && { environmentSource: serve(source, options) }) };
  const entries = new Map(Object.entries(config.hitboxes).map(([id, boxes]) => [id, { colliders: { hitboxes: hitboxes(boxes) } }]));
  return {
    world: environment({
      terrain: config.terrain && terrain(withoutDetail(config.terrain)),
      roads: config.roads.map((item) => road(serveRoad(item, options))),
      sculpt: editorLayers.terrain,
      clearings: config.clearings,
      sky: sky(config.sky),
      ...(config.sea && options.water !== false && { water: [ocean(config.sea)] }),
    }),
    ...placed,
    ...rendering,
    movement: config.movement,
    scene: placed,
    rendering: { ...rendering, surfaceDetail: false as const },
    controls: { movement: config.movement },
    content: { objectById: (catalogId: string) => entries.get(catalogId) },
    sceneScatterModels: models(config.sceneScatterModels),
    sceneScatterSolids: config.sceneScatterSolids,
    audio: { ...config.audio, sounds: mapValues(config.audio.sounds, (sound) => serve(sound, options)) },
    physics: config.physics,
    camera: { frustum: { fov: 60, far: config.drawDistance } },
  };
}

/** The level with a first-person player at its spawn, who walks with WASD, Shift, Space and C. */
export function walkableLevel(options: LevelOptions = {}) {
  const level = loadLevel(options);
  const { position, rotationY, walkSpeed } = config.player;
  return {
    ...level,
    name: config.name,
    camera: { ...level.camera, perspective: "first" as const, firstPerson: { viewmodel: false }, initialYaw: rotationY },
    input: {
      moveForward: ["KeyW"],
      moveBack: ["KeyS"],
      moveLeft: ["KeyA"],
      moveRight: ["KeyD"],
      jump: ["Space"],
      sprint: ["ShiftLeft"],
      crouch: ["KeyC"],
    },
    loop: {
      onNewPlayer(ctx: NewPlayerContext): void {
        ctx.scene.entity.spawn("player", { id: ctx.player.userId, role: "player", position, rotationY, movement: { walkSpeed } });
      },
    },
  };
}

/** A GLB of all the level's water, to add to the scene at the origin, if the level has any. */
export function waterUrl(options: LevelOptions = {}): string | undefined {
  return serve({ url: config.water }, options).url;
}

// With no hitbox at all, the engine would put one round the whole model.
function hitboxes(boxes: Config["hitboxes"][string]): LevelHitbox[] {
  const blocks = boxes.length > 0;
  return (blocks ? boxes : [[0, 0, 0, 0, 0, 0] as const]).map(([x, y, z, width, height, depth], index) => ({
    name: `box-${index}`,
    purpose: "physical",
    blocks,
    shape: { kind: "aabb", halfExtents: [width, height, depth], offset: [x, y, z] },
  }));
}

// Newer engines add rock and snow unless `detail` is false, and older ones unless it is absent.
// Only the newer keep a road's `surface`.
function withoutDetail<T extends object>(ground: T): T {
  const probe = { path: [[0, 0], [1, 0]], surface: false } as unknown as Road;
  return "surface" in road(probe) ? { detail: false, ...ground } : ground;
}

function serveRoad(item: Road, options: LevelOptions): Road {
  const { materials } = item as { materials?: Record<string, { maps: Maps }> };
  const served = materials && { materials: mapValues(materials, (it) => ({ ...it, maps: serveMaps(it.maps, options) })) };
  return { ...item, ...served } as Road;
}

function serveMaps(maps: Maps, options: LevelOptions): Maps {
  return mapValues(maps, (url) => serve({ url }, options).url);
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
  const sculpt = (document as { terrain?: { layers?: { materialMaps?: Maps }[] } }).terrain;
  if (sculpt?.layers === undefined) return document;
  const layers = sculpt.layers.map((layer) =>
    layer.materialMaps === undefined ? layer : { ...layer, materialMaps: serveMaps(layer.materialMaps, options) },
  );
  return { ...document, terrain: { ...sculpt, layers } };
}

function mapValues<T>(table: Record<string, T>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));
}
