// The WebAssembly module, and one call into it. native/call.h is the other half.
import { SinewError, type Status } from './error.js';
import type { JobOptions, Warning, WarningKind } from './types.js';

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(bytes: number): number;
  free(address: number): void;
  call(name: number, model: number, other: number, options: number): number;
  destroy(model: number): void;
}

export interface Request extends JobOptions {
  model?: number;
  other?: number;
  options?: object;
  /** The module takes the arrays of one name in turn. */
  inputs?: Record<string, ArrayBufferView[]>;
  readFile?: (path: string) => Uint8Array | undefined;
  /** Where it cannot decode, it gives a reason of src/io/importer_wasm.c. */
  decodeDraco?: (request: Uint8Array) => Uint8Array | number;
  /** Is appended to, whether or not the call succeeds. */
  warnings?: Warning[];
}

export interface Answer<Result> {
  result: Result;
  outputs: Map<string, Uint8Array<ArrayBuffer>[]>;
}

interface Running {
  request: Request;
  outputs: Answer<unknown>['outputs'];
  /** To free when the call ends. */
  blocks: number[];
  /** The latest file, which is freed when the next is read. */
  file: number;
  /** What a callback threw. It must not unwind the module's stack, so it is thrown again after the call. */
  thrown?: { error: unknown };
}

const WARNING_KINDS: WarningKind[] = ['other', 'dropped', 'repaired', 'missing', 'doubtful'];
const WASI_NOT_SUPPORTED = 52;
const LARGEST_BLOCK = 2 ** 31 - 1;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Instance {
  #exports!: Exports;
  #running: Running | undefined;
  #crashed = false;

  static async create(module: WebAssembly.Module): Promise<Instance> {
    const instance = new Instance();
    const imports = { ...instance.#systemImports(module), host: instance.#hostImports() };
    instance.#exports = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
    instance.#exports._initialize();
    return instance;
  }

  /** After a trap the heap cannot be trusted, so the instance takes no more calls. */
  get crashed(): boolean {
    return this.#crashed;
  }

  call<Result = null>(name: string, request: Request): Answer<Result> {
    if (this.#crashed) throw new SinewError('crashed', 'this model was lost in an earlier crash; load it again');
    this.#refuseCallback();
    const options = JSON.stringify(request.options ?? {}, (_, value: unknown) =>
      ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : value,
    );
    const running: Running = { request, outputs: new Map(), blocks: [], file: 0 };
    this.#running = running;
    let text: string;
    try {
      const texts = [name, options].map((each) => this.#lend(encoder.encode(`${each}\0`))) as [number, number];
      const address = this.#exports.call(texts[0], request.model ?? 0, request.other ?? 0, texts[1]);
      if (!address) throw new SinewError('memory', 'out of memory');
      running.blocks.push(address);
      text = this.#text(address);
    } catch (error) {
      if (error instanceof SinewError) throw error;
      this.#crashed = true;
      throw new SinewError('crashed', `Sinew crashed in ${name}: ${String(error)}`, { cause: error });
    } finally {
      this.#running = undefined;
      if (!this.#crashed) for (const block of [...running.blocks, running.file]) this.#exports.free(block);
    }
    return this.#answer(text, running);
  }

  destroy(model: number): void {
    this.#refuseCallback();
    if (!this.#crashed) this.#exports.destroy(model);
  }

  #refuseCallback(): void {
    if (this.#running) throw new SinewError('argument', 'a callback cannot call Sinew');
  }

  #answer<Result>(text: string, { request, outputs, thrown }: Running): Answer<Result> {
    const { status, kinds, result } = JSON.parse(text) as {
      status: Status | 'ok';
      kinds: number[];
      result: Result;
    };
    const texts = (name: string): string[] => (outputs.get(name) ?? []).map((bytes) => decoder.decode(bytes));
    for (const [i, message] of texts(':warning').entries()) {
      request.warnings?.push({ kind: WARNING_KINDS[kinds[i] ?? 0] ?? 'other', message });
    }
    const [error = ''] = texts(':error');
    outputs.delete(':warning');
    outputs.delete(':error');
    if (thrown) {
      // A result that is a number is a new model, which nothing else would release.
      if (typeof result === 'number') this.destroy(result);
      throw thrown.error;
    }
    if (status !== 'ok') throw new SinewError(status, error);
    return { result, outputs };
  }

  /** Addresses past 2 GiB arrive as negative numbers. A view lasts only until the memory next grows. */
  #bytes(address: number, count?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, count === undefined ? count : count >>> 0);
  }

  #text(address: number): string {
    const rest = this.#bytes(address);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  #setWord(address: number, value: number): void {
    new DataView(this.#exports.memory.buffer).setUint32(address >>> 0, value, true);
  }

  #copyIn(view: ArrayBufferView): number {
    const address = view.byteLength <= LARGEST_BLOCK ? this.#exports.malloc(view.byteLength || 1) : 0;
    if (!address) throw new SinewError('memory', `out of memory for ${Math.ceil(view.byteLength / 2 ** 20)} MiB`);
    this.#bytes(address).set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
    return address;
  }

  #lend(view: ArrayBufferView): number {
    const address = this.#copyIn(view);
    this.#running?.blocks.push(address);
    return address;
  }

  /** Wraps an import so that it returns 0, which means a failure, in place of throwing. */
  #guarded(work: (running: Running, ...values: [number, number, number]) => number): WebAssembly.ImportValue {
    return (...values: [number, number, number]): number => {
      const running = this.#running as Running;
      try {
        return work(running, ...values);
      } catch (error) {
        running.thrown ??= { error };
        return 0;
      }
    };
  }

  #hostImports(): WebAssembly.ModuleImports {
    return {
      input: this.#guarded(({ request }, name, count) => {
        const view = request.inputs?.[this.#text(name)]?.shift();
        const address = view ? this.#lend(view) : 0;
        this.#setWord(count, view?.byteLength ?? 0);
        return address;
      }),
      readFile: this.#guarded((running, path, count) => {
        const bytes = running.request.readFile?.(this.#text(path));
        if (!bytes) return 0;
        this.#exports.free(running.file);
        running.file = 0;
        running.file = this.#copyIn(bytes);
        this.#setWord(count, bytes.length);
        return running.file;
      }),
      decodeDraco: this.#guarded(({ request }, address, size, count) => {
        const answer = request.decodeDraco?.(this.#bytes(address, size)) ?? 0;
        this.#setWord(count, typeof answer === 'number' ? answer : answer.length);
        return typeof answer === 'number' ? 0 : this.#lend(answer);
      }),
      output: this.#guarded(({ outputs }, address, bytes, count) => {
        const name = this.#text(address);
        if (!outputs.has(name)) outputs.set(name, []);
        outputs.get(name)?.push(this.#bytes(bytes, count).slice());
        return 1;
      }),
      progress: this.#guarded(({ request, thrown }, stage, fraction) =>
        Number(!thrown && request.onProgress?.(this.#text(stage), fraction) !== false),
      ),
    };
  }

  /** The C library asks for a system. It gets an empty environment, and no files. */
  #systemImports(module: WebAssembly.Module): WebAssembly.Imports {
    const known: WebAssembly.ModuleImports = {
      emscripten_notify_memory_growth: () => undefined,
      environ_get: () => 0,
      environ_sizes_get: (count: number, size: number) => {
        this.#setWord(count, 0);
        this.#setWord(size, 0);
        return 0;
      },
      proc_exit: () => {
        throw new WebAssembly.RuntimeError('the library aborted');
      },
    };
    const imports: WebAssembly.Imports = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      // WASI returns an error's number, and a system call its negative. Any other unknown import fails to link.
      const sign = from.startsWith('wasi') ? 1 : name.startsWith('__syscall') ? -1 : 0;
      const value = known[name] ?? (sign && (() => sign * WASI_NOT_SUPPORTED));
      if (value) (imports[from] ??= {})[name] = value;
    }
    return imports;
  }
}

async function compile(): Promise<WebAssembly.Module> {
  const url = new URL('./sinew.wasm', import.meta.url);
  if (url.protocol === 'file:') {
    // The name is in a variable, so that a bundler for browsers leaves the import alone.
    const name = 'node:fs/promises';
    const files = (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)) as {
      readFile(url: URL): Promise<Uint8Array<ArrayBuffer>>;
    };
    return WebAssembly.compile(await files.readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new SinewError('file', `${url.href}: cannot fetch it: status ${response.status}`);
  // Only a streamed module's machine code is cached, and only one with this type may be streamed.
  return response.headers.get('Content-Type') === 'application/wasm'
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

let compiled: Promise<WebAssembly.Module> | undefined;
let shared: Promise<Instance> | undefined;

/** The instance that new models live in. One that crashed or failed to start is replaced. */
export async function currentInstance(): Promise<Instance> {
  const asked = (shared ??= (compiled ??= compile()).then(Instance.create));
  try {
    const instance = await asked;
    if (!instance.crashed) return instance;
  } catch (error) {
    compiled = shared = undefined;
    throw error;
  }
  if (shared === asked) shared = undefined;
  return currentInstance();
}
