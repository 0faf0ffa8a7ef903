// The engine's types, as far as its documented data shapes give them. This is not the engine.
declare module "@jgengine/core/world/features" {
  type Pair = readonly [number, number];
  interface Style {
    material?: "grass" | "sand" | "snow" | "rock" | "ash" | "highland" | "slate";
    colors?: { low?: string; high?: string; waterline?: string };
  }
  type Region = Style & { falloff?: number } & (
      | { shape?: "circle"; center: Pair; radius: number }
      | { shape: "rect"; center: Pair; halfExtents: Pair; rotationY?: number }
      | { shape: "polyline"; points: Pair[]; width: number }
    );
  interface Profile {
    points: Pair[];
    width: number;
    shoulder?: number;
    height?: { kind: "sample" } | { kind: "fixed"; height: number } | { kind: "grade"; start: number; end: number };
    depth?: number;
    maxCut?: number;
    maxFill?: number;
    retaining?: { wallHeight: number; threshold?: number; taper?: number };
  }
  export interface Terrain extends Style {
    kind?: "terrain";
    bounds?: { w: number; d: number };
    height?: number;
    baseHeight?: number;
    seed?: string;
    frequency?: number;
    octaves?: number;
    ridged?: boolean;
    segments?: number | Pair;
    cellSize?: number;
    waterLevel?: number;
    flatten?: { center: Pair; radius: number; height?: number; falloff?: number }[];
    pathProfiles?: Profile[];
    biomeBands?: (Style & { z: number; fade?: number })[];
    materialRegions?: Region[];
    detail?: unknown;
  }
  export interface Road {
    kind?: "road";
    path: Pair[];
    width?: number;
    color?: string;
    markings?: boolean;
    markingColor?: string;
    elevation?: number;
    sidewalk?: { width?: number; color?: string } | false;
  }
  export interface Sculpt {
    bounds: { minX: number; minZ: number; maxX: number; maxZ: number };
    cellSize: number;
    cols: number;
    rows: number;
    offsets: number[];
    surfaces: (string | null)[];
  }
  export interface Environment {
    terrain?: Terrain & { kind: "terrain" };
    roads?: Required<Road>[];
    sculpt?: Sculpt;
    clearings?: { x: number; z: number; radius: number; feather?: number }[];
  }
  export function terrain(config: Terrain): Terrain & { kind: "terrain" };
  export function road(config: Road): Required<Road>;
  export function environment(config: Environment): Environment & { kind: "environment" };
}

declare module "@jgengine/core/editor/index" {
  import type { Sculpt } from "@jgengine/core/world/features";
  type Xyz = { x: number; y: number; z: number };
  interface Item {
    id: string;
    color?: string;
    parentId?: string;
    locked?: boolean;
    hidden?: boolean;
    meta?: Record<string, unknown>;
  }
  type Kinded = Item & { kind: string; label?: string };
  export interface SceneDocument {
    version: 1;
    markers: (Kinded & { position: Xyz; rotationY?: number; catalogId?: string })[];
    volumes: (Kinded & { shape: "sphere" | "cylinder" | "box"; center: Xyz; radius?: number; height?: number; halfExtents?: Xyz })[];
    paths: (Kinded & { points: Xyz[]; width?: number })[];
    annotations: (Item & { text: string; position: Xyz })[];
    prefabs: unknown[];
    collections: unknown[];
    catalogs: unknown[];
    terrain?: Sculpt;
  }
  export function normalizeEditorLayers(json: Partial<SceneDocument>): SceneDocument;
}

declare module "game-config" {
  import type { SceneDocument } from "@jgengine/core/editor/index";
  import type { Environment } from "@jgengine/core/world/features";
  type Triple = readonly [number, number, number];
  interface Model {
    url: string;
    scale?: number;
    y?: number;
    targetHeight?: number;
    anchor?: "center" | "origin";
    dims?: { footprint: { w: number; d: number }; center: { x: number; z: number }; minY: number; maxY?: number };
    variants?: { levels: { url: string; maxDistance?: number }[]; hysteresis?: number };
    lod?: Partial<Record<"fullRateDistance" | "halfRateDistance" | "crowdDistance" | "crowdHysteresis" | "crowdCapacity", number>> | false;
  }
  interface Sound {
    id: string;
    bus: string;
    url?: string;
    gain?: number;
    loop?: boolean;
    positional?: boolean;
    falloff?: { curve?: "linear" | "inverse" | "none"; minDistance?: number; maxDistance?: number };
    priority?: number;
    maxVoices?: number;
    duck?: { buses?: string[]; amount?: number; seconds?: number };
  }
  interface Zone {
    id: string;
    sound: string;
    shape: { kind: "sphere"; center: Triple; radius: number } | { kind: "box"; min: Triple; max: Triple };
    crossfade?: number;
    gain?: number;
  }
  export interface GameConfig {
    world: Environment & { kind: "environment" };
    editorLayers: SceneDocument;
    objectModels: Record<string, Model>;
    entityModels: Record<string, Model>;
    sceneScatterModels: Record<string, Model>;
    audio: { sounds: Record<string, Sound>; buses?: Record<string, { id: string; gain?: number }>; zones: Zone[] };
  }
}
