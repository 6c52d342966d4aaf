// The files that a user brings: gathering them from a drop or a file dialog, and telling models from the rest.
import { fileName } from './project';

export interface GivenFile {
  path: string;
  blob: Blob;
}

/** All of them are held in memory, beside the models that they make, and WebAssembly has 4 GiB. */
export const MOST_BYTES = 2 ** 30;
export const MOST_FILES = 5000;

/** Where a folder holds a model in several formats, the first of these keeps the most. Any other comes after them. */
const PREFERRED_EXTENSIONS = 'glb vrm gltf fbx urdf dae obj ply stl off msh mesh bvh vrma'.split(' ');
const READ_FORMATS = SINEW_FORMATS.filter(({ read, surfaces, clips }) => read && (surfaces || clips));
const MODEL_EXTENSIONS = [...new Set([...PREFERRED_EXTENSIONS, ...READ_FORMATS.map(({ extension }) => extension)])];
const MOTION_EXTENSIONS = READ_FORMATS.filter(({ oneClip }) => oneClip).map(({ extension }) => extension);
const COMPANION_EXTENSIONS = 'mtl bin png jpg jpeg webp tga bmp gif psd ktx2'.split(' ');

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? '';
}

export function isModel(path: string): boolean {
  return MODEL_EXTENSIONS.includes(extensionOf(path));
}

export function isMotion(path: string): boolean {
  return MOTION_EXTENSIONS.includes(extensionOf(path));
}

/** A file that a model refers to, and that is no model itself. */
export function isCompanion(path: string): boolean {
  return COMPANION_EXTENSIONS.includes(extensionOf(path));
}

/** What systems and version control leave in folders and archives. */
export function isLitter(path: string): boolean {
  return /(^|\/)(__MACOSX\/|\.git\/|\._|\.DS_Store$)/.test(path);
}

/** The models among the files, the likeliest character first. */
export function rankModels(files: GivenFile[]): GivenFile[] {
  const rank = (file: GivenFile): number => MODEL_EXTENSIONS.indexOf(extensionOf(file.path));
  return files.filter((file) => isModel(file.path)).sort((a, b) => rank(a) - rank(b) || b.blob.size - a.blob.size);
}

/** A file dialog loses the folders, so a path that is not there stands for the only file of its name. */
export function findFile<Entry extends { path: string }>(files: Entry[], path: string): Entry | undefined {
  const lower = path.toLowerCase();
  const named = files.filter((file) => fileName(file.path.toLowerCase()) === fileName(lower));
  const exact = named.find((file) => file.path === path) ?? named.find((file) => file.path.toLowerCase() === lower);
  return exact ?? (named.length === 1 ? named[0] : undefined);
}

export function chosenFiles(files: FileList): GivenFile[] {
  return Array.from(files, (blob) => ({ path: blob.webkitRelativePath || blob.name, blob }));
}

async function walk(entry: FileSystemEntry, found: GivenFile[]): Promise<void> {
  if (found.length > MOST_FILES || isLitter(entry.fullPath)) return;
  if (entry.isFile) {
    const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    found.push({ path: entry.fullPath.slice(1), blob });
    return;
  }
  // A folder gives its entries in batches, and an empty one at the end.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const child of batch) await walk(child, found);
  }
}

/** Call it during the event: the transfer is emptied afterwards. */
export async function droppedFiles(transfer: DataTransfer): Promise<GivenFile[]> {
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  const found: GivenFile[] = [];
  for (const entry of entries) await walk(entry, found);
  return found;
}
