// Tests the packed tarball, as installed in a project outside the checkout. `./run package npm` makes it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import draco3d from 'draco3dgltf';
import { chromium } from 'playwright-core';
import { launch, serve } from '../../../tests/web/browser.js';

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const fixture = (name) => readFileSync(inRepository(`tests/fixtures/io/${name}`));
const { version } = JSON.parse(readFileSync(inRepository('bindings/js/package.json')));
const tarball = inRepository(`build/packages/sinew-${version}.tgz`);
const project = mkdtempSync(join(tmpdir(), 'sinew-npm-'));
const run = (program, ...words) => execFileSync(program, words, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
const write = (name, content) => writeFileSync(join(project, name), content);
after(() => rmSync(project, { recursive: true }));

write('package.json', '{"type": "module"}');
write('sinew.js', "export * from 'sinew';");
run('npm', 'install', '--offline', '--no-audit', '--no-fund', tarball);
const installed = await import(pathToFileURL(join(project, 'sinew.js')));
const { bodyPlans, formats, fromArrays, generate, load, SinewError } = installed;

const bare = await generate('human', { detail: 0.4 });
const rigged = bare.clone();
const fit = rigged.rig();
const jointPlace = (model, name) =>
  model
    .nodes()
    .find((node) => node.name === name)
    .bindMatrix.slice(12, 15);
const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
const failure = (status, message) => (error) => {
  assert.ok(error instanceof SinewError, String(error));
  assert.equal(error.status, status, error.message);
  assert.match(error.message, message);
  return true;
};

test('the package is under 3 MB, and has the version of the library', () => {
  assert.ok(statSync(tarball).size < 3e6);
  assert.match(run(inRepository('build/bin/sinew'), '--version'), new RegExp(` ${version}\\b`));
});

test("the library's tables are listed", async () => {
  assert.deepEqual((await bodyPlans()).slice(0, 3), ['humanoid', 'quadruped', 'biped']);
  const bvh = (await formats()).find(({ extension }) => extension === 'bvh');
  assert.deepEqual(bvh, { extension: 'bvh', read: true, written: true, surfaces: false, clips: true, oneClip: true });
  assert.throws(() => rigged.skin({ method: 'none' }), failure('argument', /one of 'auto', 'rigid', .*'keep'/));
});

test('rigging gives the joints and the weights of the command line', async () => {
  write('person.glb', bare.save('glb'));
  run(inRepository('build/bin/sinew'), 'rig', 'person.glb', '-o', 'native.glb');
  const native = await load(readFileSync(join(project, 'native.glb')), 'native.glb');
  assert.equal(fit.template, 'humanoid');
  // The builds round differently, which may tip the count of fingers on so coarse a hand.
  for (const { name } of fit.joints.filter((joint) => !/Thumb|Index|Middle|Ring|Little/.test(joint.name)))
    assert.ok(distance(jointPlace(rigged, name), jointPlace(native, name)) < 0.01, name);
  const [ours, theirs] = [rigged, native].map((model) => {
    const walking = model.clone();
    walking.addMotion('walk');
    return walking.pose({ clip: 0, time: 0.3 }).primitives()[0].positions;
  });
  assert.ok(ours.every((value, i) => Math.abs(value - theirs[i]) < 0.02));
  const [{ positions: rest }] = rigged.primitives();
  assert.ok(ours.some((value, i) => Math.abs(value - rest[i]) > 0.1));
});

test('a pin may name its joint by its role', () => {
  const model = bare.clone();
  const carrier = () => {
    const { skin, joints } = model.primitives()[0];
    return model.nodes()[skin[joints[0]]].name;
  };
  model.rig({ names: 'unreal', pins: [{ joint: 'RightHand', selection: 'vertices:0-9' }] });
  assert.equal(carrier(), 'hand_r');
  model.skin({ method: 'keep', pins: [{ joint: 'LeftHand', selection: 'vertices:0-9' }] });
  assert.equal(carrier(), 'hand_l');
});

test('hints, pins and weights come through', () => {
  const model = bare.clone();
  const knee = [0.1, 0.45, 0.02];
  const pins = [{ joint: 'Head', selection: 'vertices:0-9' }];
  const { joints } = model.rig({ hints: { LeftLowerLeg: knee }, pins, maxInfluences: 2 });
  assert.ok(distance(joints.find(({ name }) => name === 'LeftLowerLeg').position, knee) < 1e-4);
  const before = model.primitives()[0];
  assert.equal(model.nodes()[before.skin[before.joints[0]]].name, 'Head');
  assert.equal(before.weights[0], 1);

  const count = before.positions.length / 3;
  model.setWeights(0, new Array(count).fill(3), new Array(count).fill(0.5));
  assert.deepEqual([model.primitives()[0].joints[0], model.primitives()[0].weights[0]], [3, 1]);
  model.copyWeights(rigged);
  assert.ok(new Set(model.primitives()[0].joints).size > 10);
  model.attach(bare, { joint: 'RightHand', scale: 0.1 });
  const nodes = model.nodes();
  let carrier = nodes.find(({ mesh }) => mesh === 1);
  while (!carrier.isJoint) carrier = nodes[carrier.parent];
  assert.equal(carrier.name, 'RightHand');
  model.moveJoint('LeftLowerLeg', [0.1, 0.5, 0]);
  assert.ok(distance(jointPlace(model, 'LeftLowerLeg'), [0.1, 0.5, 0]) < 1e-5);
});

test('clips are added, edited, sampled and posed', () => {
  const model = rigged.clone();
  assert.ok(model.builtinClips().some(({ name, loops }) => name === 'walk' && loops));
  assert.deepEqual(
    model.addMotion('run', { name: 'go', loop: true }).map(({ name }) => name),
    ['go-loop'],
  );
  model.addMotion('wave');
  model.removeClip('go-loop');
  model.renameClip(0, 'привет');
  model.trimClip('привет', 0.25, 0.75);
  assert.deepEqual(model.clips(), [{ name: 'привет', duration: 0.5 }]);
  const { transforms } = model.sample(0, [0.4]);
  const places = (options) => model.pose(options).primitives()[0].positions;
  assert.deepEqual(places({ transforms }), places({ clip: 0, time: 0.4 }));
  assert.notDeepEqual(places({ transforms }), places({}));
});

test("a model's other files come from the caller and go to the caller", async () => {
  const files = { 'a/tent.mtl': fixture('tent.mtl'), 'a/paint.tga': fixture('paint.tga') };
  const tent = await load(fixture('tent.obj'), 'a/tent.obj', { files });
  assert.ok(!tent.warnings.some(({ kind }) => kind === 'missing'));
  const written = [];
  tent.save('obj', { onFile: (name) => written.push(name) });
  assert.ok(written.includes('model.mtl'));
  tent.save('obj');
  assert.ok(tent.warnings.some(({ message }) => /model\.mtl is left out/.test(message)));
  assert.equal((await load(fixture('tent.obj'), 'tent.obj')).warnings[0].kind, 'missing');
});

test('Draco needs its decoder, and damage to it is an error', async () => {
  const draco = draco3d.createDecoderModule;
  await assert.rejects(load(fixture('draco.gltf'), 'draco.gltf'), failure('unsupported', /option draco/));
  run(inRepository('build/bin/sinew'), 'convert', inRepository('tests/fixtures/io/draco.gltf'), '-o', 'plain.glb');
  const plain = await load(readFileSync(join(project, 'plain.glb')), 'plain.glb');
  assert.deepEqual((await load(fixture('draco.gltf'), 'draco.gltf', { draco })).primitives(), plain.primitives());
  const damaged = Buffer.from(
    fixture('draco.gltf')
      .toString()
      .replace(/(base64,).{16}/, `$1${'A'.repeat(16)}`),
  );
  await assert.rejects(load(damaged, 'damaged.gltf', { draco }), failure('input', /Draco data is damaged/));
});

test('bad input is an exception, and the module goes on working', async () => {
  await assert.rejects(load(Buffer.from('f 1 2 3'), 'bad.obj'), failure('input', /^bad\.obj: line 1/));
  await assert.rejects(load(rigged.save('glb').slice(0, 999), 'cut.glb'), failure('input', /cut\.glb/));
  await assert.rejects(load(new Uint8Array(), 'empty.stl'), failure('input', /empty/));
  await assert.rejects(load(Buffer.from('text'), 'a.blend'), failure('unsupported', /not a format/));
  await assert.rejects(load('a.obj', 'a.obj'), failure('argument', /Uint8Array/));
  await assert.rejects(fromArrays([0, 0, 0], [0, 0, 1]), failure('argument', /ind/));
  await assert.rejects(fromArrays([0, 0, 0], [0, 0, -1]), failure('argument', /indices\[2\] is -1/));
  assert.throws(() => bare.rig({ hieght: 2 }), failure('argument', /no option "hieght"/));
  assert.throws(() => bare.rig({ height: NaN }), failure('argument', /height must be a finite number/));
  assert.throws(() => bare.rig({ template: 'cat' }), failure('argument', /template must be one of.*'quadruped'/));
  assert.throws(() => rigged.addMotion('moonwalk'), /moonwalk.*walk/);
  assert.throws(() => rigged.removeClip(0), failure('argument', /clip/));
  assert.throws(() => rigged.moveJoint('Nose', [0, 0, 0]), failure('argument', /no joint named "Nose"/));
  const gone = bare.clone();
  gone.dispose();
  gone.dispose();
  assert.throws(() => gone.rig(), failure('argument', /disposed/));
  assert.deepEqual(bare.clone().rig(), fit);
});

test('a callback may cancel or throw, and the model stays as it was', () => {
  const model = bare.clone();
  assert.throws(() => model.rig({ onProgress: () => false }), failure('cancelled', /cancelled/));
  assert.throws(() => model.rig({ onProgress: () => JSON.parse('{') }), SyntaxError);
  assert.throws(() => model.rig({ onProgress: () => model.dispose() }), failure('argument', /callback/));
  assert.deepEqual(model.save('glb'), bare.save('glb'));
});

test("the manual's examples pass the type checker, and run", () => {
  const page = readFileSync(inRepository('docs/javascript.md'), 'utf8');
  const code = [...page.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]).join('\n');
  write('manual.js', code);
  run('node', 'manual.js');
  assert.equal(readFileSync(join(project, 'person.fbx'), 'latin1').slice(0, 18), 'Kaydara FBX Binary');
  write('manual.ts', `${code}\n// @ts-expect-error\nmodel.rig({ template: 'cat' });`);
  write('node.d.ts', "declare module 'node:fs/promises';");
  const tsc = inRepository('bindings/js/node_modules/.bin/tsc');
  run(tsc, '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', 'manual.ts', 'node.d.ts');
});

test('it rigs in a worker in Chromium, with no bundler', async (t) => {
  write('index.html', '<!doctype html><title>Test</title>');
  write(
    'worker.js',
    `import { generate } from './node_modules/sinew/dist/index.js';
     const model = await generate('human', { detail: 0.4 });
     postMessage(model.rig());`,
  );
  const [host, browser] = [await serve(project), await launch(chromium)];
  t.after(() => Promise.all([browser.close(), host.close()]));
  const page = await browser.newPage();
  await page.goto(host.url);
  const answer = await page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker('worker.js', { type: 'module' });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      }),
  );
  assert.deepEqual(answer, fit);
});
