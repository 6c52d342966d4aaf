// Answers the glTF reader's request to decode Draco streams, with Draco's own module. src/io/importer.h has the layout.

/** The reasons of src/io/importer_wasm.c for giving no answer. */
export const DRACO_ABSENT = 0;
export const DRACO_DAMAGED = 1;

interface Mesh {
  num_points(): number;
  num_faces(): number;
}

interface Attribute {
  ptr: number;
  num_components(): number;
}

interface Decoder {
  DecodeArrayToMesh(bytes: Uint8Array, size: number, mesh: Mesh): { ok(): boolean };
  GetAttributeByUniqueId(mesh: Mesh, id: number): Attribute;
  GetTrianglesUInt32Array(mesh: Mesh, size: number, to: number): boolean;
  GetAttributeDataArrayForAllPoints(mesh: Mesh, attribute: Attribute, type: number, size: number, to: number): boolean;
}

type DataType = 'DT_INT8' | 'DT_UINT8' | 'DT_INT16' | 'DT_UINT16' | 'DT_UINT32' | 'DT_FLOAT32';

export interface DracoModule extends Record<DataType, number> {
  Decoder: new () => Decoder;
  Mesh: new () => Mesh;
  HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(address: number): void;
  destroy(object: object): void;
}

/** Draco's type and the size in bytes, by glTF's component type. */
const COMPONENTS: Record<number, [DataType, number]> = {
  5120: ['DT_INT8', 1],
  5121: ['DT_UINT8', 1],
  5122: ['DT_INT16', 2],
  5123: ['DT_UINT16', 2],
  5125: ['DT_UINT32', 4],
};

class Reader {
  #at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get done(): boolean {
    return this.#at >= this.bytes.length;
  }

  take(size: number): Uint8Array {
    this.#at += size;
    return this.bytes.subarray(this.#at - size, this.#at);
  }

  word(): number {
    const { buffer, byteOffset } = this.take(4);
    return new DataView(buffer).getUint32(byteOffset, true);
  }
}

function copyOut(draco: DracoModule, size: number, fill: (to: number) => boolean): Uint8Array {
  const address = draco._malloc(size);
  if (!address || !fill(address)) throw new Error('Draco cannot give the array');
  const bytes = draco.HEAPU8.slice(address, address + size);
  draco._free(address);
  return bytes;
}

function decodeStream(draco: DracoModule, request: Reader): Uint8Array[] {
  request.word();
  const stream = request.take(request.word());
  const decoder = new draco.Decoder();
  const mesh = new draco.Mesh();
  if (!decoder.DecodeArrayToMesh(stream, stream.length, mesh).ok()) throw new Error('Draco refuses the stream');
  const indexCount = 3 * mesh.num_faces();
  const arrays = [
    new Uint8Array(Uint32Array.of(mesh.num_points(), indexCount).buffer),
    copyOut(draco, 4 * indexCount, (to) => decoder.GetTrianglesUInt32Array(mesh, 4 * indexCount, to)),
  ];
  for (let left = request.word(); left > 0; left--) {
    const attribute = decoder.GetAttributeByUniqueId(mesh, request.word());
    const [type, bytes] = COMPONENTS[request.word()] ?? ['DT_FLOAT32', 4];
    const width = request.word();
    if (!attribute.ptr || attribute.num_components() !== width) throw new Error('the attribute is not in the stream');
    const size = mesh.num_points() * width * bytes;
    const fill = (to: number): boolean =>
      decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, draco[type], size, to);
    arrays.push(copyOut(draco, size, fill));
  }
  draco.destroy(mesh);
  draco.destroy(decoder);
  return arrays;
}

/** The module serves one load, so what a failure leaves in it needs no release. */
export function decodeDraco(draco: DracoModule, bytes: Uint8Array): Uint8Array | typeof DRACO_DAMAGED {
  const request = new Reader(bytes);
  const arrays: Uint8Array[] = [];
  const padded = (array: Uint8Array): number => 4 * Math.ceil(array.length / 4);
  try {
    while (!request.done) arrays.push(...decodeStream(draco, request));
  } catch {
    return DRACO_DAMAGED;
  }
  const answer = new Uint8Array(arrays.reduce((sum, array) => sum + padded(array), 0));
  let at = 0;
  for (const array of arrays) {
    answer.set(array, at);
    at += padded(array);
  }
  return answer;
}
