// Units follow glTF: metres, radians, seconds, +Y up, +Z forward, quaternions xyzw.

export type Vec3 = readonly [number, number, number];
export type Bytes = Uint8Array | ArrayBuffer;

/** Later releases may add kinds. */
export type WarningKind = 'other' | 'dropped' | 'repaired' | 'missing' | 'doubtful';

export interface Warning {
  kind: WarningKind;
  message: string;
}

export interface LoadOptions {
  /** The files that the model refers to, such as textures, by their paths from the folder that `name` starts in. */
  files?: Readonly<Record<string, Bytes>> | ((path: string) => Bytes | undefined);
  /** For Draco-compressed glTF: `createDecoderModule` of the package draco3dgltf. It is called only when needed. */
  draco?: () => Promise<unknown>;
}

export type Format = 'glb' | 'gltf' | 'fbx' | 'vrm' | 'vrma' | 'obj' | 'ply' | 'stl' | 'off' | 'bvh';

export interface FormatInfo {
  /** Without its dot. */
  extension: string;
  read: boolean;
  written: boolean;
  /** Whether its files may hold a surface to rig. */
  surfaces: boolean;
  clips: boolean;
  /** Whether it is made for one clip. */
  oneClip: boolean;
}

export interface SaveOptions {
  /** For a format that holds one clip. Default: the first. */
  clip?: string | number;
  /** For VRM. */
  title?: string;
  author?: string;
  /** Takes each further file, such as an OBJ's materials and textures. */
  onFile?: (name: string, bytes: Uint8Array) => void;
}

export interface JobOptions {
  /** Called now and then during the work, with the share of `stage` that is done. Return false to cancel. */
  onProgress?: (stage: string, fraction: number) => unknown;
}

export type BodyPlan = 'humanoid' | 'quadruped' | 'biped' | 'bird' | 'dragon' | 'arthropod' | 'fish' | 'serpent';
export type Template = BodyPlan | 'chain' | 'shape';
export type Figure = 'human' | 'dog' | 'tube' | 'bird' | 'spider' | 'fish' | 'snake';
export type RestPose = 't' | 'a';
export type Engine = 'godot' | 'unity' | 'unreal' | 'mixamo' | 'vrm';

/**
 * A selection is the name of a material, a mesh or a mesh's node; or 'vertices:0-99,120', numbered from 0 through all
 * primitives in order; or 'part:120', for all that is connected to that vertex.
 */
export interface WeightOptions extends JobOptions {
  /** Joints a vertex, 1 to 8. Default 4. */
  maxInfluences?: number;
  /** Selections whose pieces must not bend. */
  rigid?: readonly string[];
  /** Selections that one joint carries alone, such as a sword. */
  pins?: readonly { joint: string; selection: string }[];
}

export interface SkinOptions extends WeightOptions {
  /** Default 'auto', the best. 'keep' starts from the weights that the model has, and only works the pins in. */
  method?: 'auto' | 'keep' | 'rigid' | 'distance' | 'band' | 'bernstein' | 'heat' | 'geodesic' | 'biharmonic' | 'arap';
}

/** Points and directions are in the model's space as it is before the call. */
export interface FitOptions extends WeightOptions {
  up?: Vec3;
  forward?: Vec3;
  /** Where joints belong, by their names. */
  hints?: Readonly<Record<string, Vec3>>;
  /** Default: the names of Godot's humanoid profile. */
  names?: 'mixamo' | 'unreal' | 'vrm';
  noFingers?: boolean;
  twistBones?: boolean;
  /** Default: the model is stood on the floor at the origin, facing +Z. */
  keepPlacement?: boolean;
  /** In metres. Default: the size is kept. */
  height?: number;
  /** Drops a rig that the model has. Default: such a model is refused. */
  replace?: boolean;
  /** For a humanoid. Default: the stance of the mesh. */
  restPose?: RestPose;
  /** Keeps the triangles. Default: fused limbs are cut free, and a base is cut off and left without a skin. */
  noCut?: boolean;
  /** Removes a base that the figure stands on. */
  dropBase?: boolean;
  /** Adds joints for hair, ears, skirts, capes, scarves and separate eyes. */
  extraBones?: boolean;
}

export interface AttachOptions extends JobOptions {
  /** The joint that carries the item. Default: it is clothing that lies on the body, and takes the body's weights. */
  joint?: string;
  /** Default: an item that does not lie at its joint is brought there. */
  keepPlacement?: boolean;
  scale?: number;
  offset?: Vec3;
}

/** The skeleton that `rig` found, placed as the model stood before the call. */
export interface Fit {
  template: Template | 'custom';
  up: Vec3;
  forward: Vec3;
  /** From 0 to 1. */
  confidence: number;
  /** Null where the fit is trusted. Otherwise the joint whose hint would help most. */
  doubtfulJoint: string | null;
  /** `parent` is an index in this list, or -1. */
  joints: { name: string; parent: number; position: Vec3; confidence: number }[];
}

export interface MotionOptions extends JobOptions {
  /** One clip of the source. Default: all of them. */
  clip?: string | number;
  name?: string;
  /** Marks the clip as a loop, by the suffix -loop. */
  loop?: boolean;
  /** Cuts the clip where it best repeats, joins its ends, and marks it. */
  closeLoop?: boolean;
  mirror?: boolean;
  /** Which joint carries the travel over the floor. With 'none' the clip plays in place. Default 'hips'. */
  travel?: 'hips' | 'root' | 'none';
  /** The seconds of the source to take. Default: all. */
  start?: number;
  end?: number;
  /** Keys a second. Default: the source's. */
  fps?: number;
  /** A factor on the pace. Default 1. */
  speed?: number;
}

export interface Clip {
  name: string;
  duration: number;
}

export interface ModelNode {
  name: string;
  /** An index among the nodes, or -1. */
  parent: number;
  /** The mesh that it shows, or -1. */
  mesh: number;
  /** Whether a skin uses it. */
  isJoint: boolean;
  /** The part that it plays in the body, such as 'LeftHand'. */
  role: string | null;
  /** The morph targets of its mesh. */
  morphCount: number;
  /** From its space to the world's, in the bind pose: 16 numbers, column by column. */
  bindMatrix: number[];
}

/** The arrays are copies. */
export interface Primitive {
  /** The index of its mesh, and that mesh's name. */
  mesh: number;
  name: string;
  material: string | null;
  /** Three numbers a vertex, in the mesh's own space. */
  positions: Float32Array;
  /** Three a triangle. Empty for lines and points. */
  indices: Uint32Array;
  /** The slots a vertex in `joints` and `weights`; 0 without a skin. */
  influences: number;
  /** Indices into `skin`. */
  joints: Uint16Array;
  weights: Float32Array;
  /** The node of each joint. */
  skin: number[];
}

/** One pose for each time, one after another. */
export interface Poses {
  /** Ten numbers a node, in its parent's space: translation, rotation and scale. */
  transforms: Float32Array;
  /** `morphCount` numbers for each node in turn. */
  morphWeights: Float32Array;
}

export interface Symmetry {
  /** The plane holds the points p with dot(normal, p) = offset. The normal points to the figure's left. */
  normal: Vec3;
  offset: number;
  /** For each node its mirror image, or itself. */
  partners: number[];
}

export interface DecomposeOptions extends JobOptions {
  /** The most bones. Default 20. */
  bones?: number;
  maxInfluences?: number;
  /** Joins the bones in a tree. */
  hierarchy?: boolean;
  /** Frames a second. Default 30. */
  fps?: number;
}

/** The errors are in the model's units. */
export interface Decomposition {
  bones: number;
  rmsError: number;
  maxError: number;
}
