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
    sidewalk?: { width?: number; color?: string; slabs?: number | false } | false;
    surface?: string | false;
    materials?: Partial<Record<"road" | "sidewalk" | "curb", { maps: { color: string; normal?: string }; repeat?: number }>>;
    cornerRadius?: number;
    wear?: number;
  }
  export interface Sky {
    kind?: "sky";
    horizonColor?: string;
    zenithColor?: string;
    sun?: { azimuth?: number; elevation?: number };
    radius?: number;
    hazeStrength?: number;
    sunGlowStrength?: number;
    cloudiness?: number;
    fog?: { color?: string; near?: number; far?: number };
  }
  export interface Ocean {
    kind?: "ocean";
    bounds?: { w: number; d: number };
    level?: number;
    waveHeight?: number;
    color?: string;
  }
  export interface Sculpt {
    bounds: { minX: number; minZ: number; maxX: number; maxZ: number };
    cellSize: number;
    cols: number;
    rows: number;
    offsets: number[];
    surfaces: (string | null)[];
    layers?: {
      id: string;
      surface: string;
      roughness?: number;
      tiling?: number;
      triplanar?: boolean;
      tint?: string;
      materialMaps?: { color: string; normal: string };
    }[];
    weights?: number[];
  }
  export interface Environment {
    terrain?: Terrain & { kind: "terrain" };
    roads?: (Road & { kind: "road" })[];
    sky?: Sky & { kind: "sky" };
    water?: (Ocean & { kind: "ocean" })[];
    sculpt?: Sculpt;
    clearings?: { x: number; z: number; radius: number; feather?: number }[];
  }
  export function terrain(config: Terrain): Terrain & { kind: "terrain" };
  export function road(config: Road): Road & { kind: "road" };
  export function sky(config?: Sky): Sky & { kind: "sky" };
  export function ocean(config?: Ocean): Ocean & { kind: "ocean" };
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
    shadows?: "both" | "none";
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
  interface Light {
    position: Triple;
    color?: string;
    intensity?: number;
    castShadow?: boolean;
  }
  interface Scene {
    editorLayers: SceneDocument;
    objectModels: Record<string, Model>;
    entityModels: Record<string, Model>;
    objectStyles?: Record<string, { hidden?: boolean }>;
  }
  interface Rendering {
    look?: "cinematic" | "flat";
    lighting?: {
      hemisphere?: { skyColor?: string; groundColor?: string; intensity?: number };
      directional?: (Light & { shadowMapSize?: number; cascades?: number })[];
      point?: (Light & { distance?: number })[];
      spot?: (Light & { distance?: number; target?: Triple; angle?: number; penumbra?: number })[];
      maxDynamicLights?: number;
    };
    postProcessing?: { toneMapping?: "aces" | "agx" | "linear"; exposure?: number; bloom?: false; ao?: false; grade?: false };
    environmentSource?: { kind: "hdri"; url: string; rotation?: number; intensity?: number };
  }
  interface Controls {
    movement?: Partial<Record<"stepHeight" | "backpedalMult" | "turnSpeed" | "maxClimbGrade", number>> & {
      collideObjects?: boolean;
      swim?: { speedMultiplier?: number } | boolean;
      slopeSlide?: { maxClimbSlope?: number } | boolean;
      feel?: Record<string, number>;
    };
  }
  interface Hitbox {
    name: string;
    purpose: "physical" | "damage";
    blocks?: boolean;
    shape: { kind: "aabb"; halfExtents: Triple; offset?: Triple } | { kind: "sphere"; radius: number; offset?: Triple };
  }
  interface Context {
    player: { userId: string; isNew: boolean };
    scene: {
      entity: {
        spawn(name: string, options?: { id?: string; role?: "player" | "npc"; position?: Triple; rotationY?: number; movement?: { walkSpeed?: number } }): string;
      };
    };
  }
  export interface GameConfig extends Scene, Rendering, Controls {
    name: string;
    world: Environment & { kind: "environment" };
    scene: Scene;
    rendering: Rendering & { surfaceDetail?: false };
    controls: Controls;
    content?: { objectById?(catalogId: string): { colliders?: { hitboxes?: Hitbox[] } } | null | undefined };
    loop?: { onNewPlayer?(ctx: Context): void };
    input?: Record<string, readonly string[]>;
    camera?: { perspective?: "first" | "third"; firstPerson?: { viewmodel?: boolean }; initialYaw?: number; frustum?: { fov?: number; far?: number } };
    physics?: { gravity?: number; jumpVelocity?: number };
    sceneScatterModels: Record<string, Model>;
    sceneScatterSolids?: Record<string, { radius: number; height: number }>;
    audio: { sounds: Record<string, Sound>; buses?: Record<string, { id: string; gain?: number }>; zones: Zone[] };
  }
}
