import { bytesOf, floats, integers } from './arrays.js';
import { DRACO_ABSENT, type DracoModule, decodeDraco } from './draco.js';
import { SinewError } from './error.js';
import { currentInstance } from './instance.js';
import { Model } from './model.js';
import type { BodyPlan, Bytes, Figure, FormatInfo, LoadOptions } from './types.js';

export { SinewError, type Status } from './error.js';
export { Model, type RigOptions } from './model.js';
export type * from './types.js';

/** Reads a file from its bytes. The first bytes tell the format where they can, and otherwise `name`'s extension. */
export async function load(bytes: Bytes, name: string, options: LoadOptions = {}): Promise<Model> {
  if (typeof name !== 'string') throw new SinewError('argument', "load needs the file's name, such as 'person.obj'");
  const { files = {}, draco, ...unknown } = options;
  const main = bytesOf(name, bytes);
  const find = typeof files === 'function' ? files : (path: string) => Object.hasOwn(files, path) && files[path];
  let decoder: DracoModule | undefined = undefined;
  let needsDraco = false;
  const request = {
    options: { ...unknown, name },
    readFile(path: string): Uint8Array | undefined {
      const found = path === name ? main : find(path);
      return found ? bytesOf(path, found) : undefined;
    },
    decodeDraco(streams: Uint8Array): Uint8Array | number {
      needsDraco = true;
      return decoder ? decodeDraco(decoder, streams) : DRACO_ABSENT;
    },
  };
  try {
    return Model.create(await currentInstance(), 'load', request);
  } catch (error) {
    if (!needsDraco || !draco) throw error;
  }
  // The library cannot wait for the decoder to start, so the file is read a second time.
  decoder = (await draco()) as DracoModule;
  return Model.create(await currentInstance(), 'load', request);
}

/** A model of one mesh: three numbers a vertex, and three indices a triangle, counter-clockwise from outside. */
export async function fromArrays(positions: ArrayLike<number>, indices: ArrayLike<number>): Promise<Model> {
  const inputs = {
    positions: [floats('positions', positions)],
    indices: [integers('indices', indices, Uint32Array)],
  };
  return Model.create(await currentInstance(), 'fromArrays', { inputs });
}

/** A mesh without a rig, to try things on. `detail`, from 0.25 to 8, scales the vertices along an edge. */
export async function generate(figure: Figure, options: { detail?: number } = {}): Promise<Model> {
  return Model.create(await currentInstance(), 'generate', { options: { ...options, figure } });
}

/** The formats that `load` reads or `save` writes. */
export async function formats(): Promise<FormatInfo[]> {
  return (await currentInstance()).call<FormatInfo[]>('formats', {}).result;
}

/** The templates of `rig`, besides 'auto', 'chain' and 'shape'. */
export async function bodyPlans(): Promise<BodyPlan[]> {
  return (await currentInstance()).call<BodyPlan[]>('bodyPlans', {}).result;
}
