// The Fit tab: how sure the fit is, the body plan, the way up, and the chosen joint.
import type { Template } from 'sinew';
import { Vector3 } from 'three';
import { buttonById, byId, counted, create, inputById, selectById, setNotes, setOptions, setText } from '../dom';
import { alternatives, openSource } from '../opening';
import { chooseBuiltin, isWalk, type Project, type RigChoices } from '../project';
import type { Shown } from '../session';
import { rounded } from '../skeleton';
import { type Page, update } from './page';

/** A template that is not here is shown by its name. */
const LABELS: Partial<Record<Template, string>> = {
  humanoid: 'Person',
  quadruped: 'Four-legged animal',
  biped: 'Two-legged dinosaur',
  bird: 'Bird',
  dragon: 'Dragon',
  arthropod: 'Insect, spider or crab',
  fish: 'Fish',
  serpent: 'Snake',
  chain: 'Chain, such as a tentacle',
  shape: 'Any other shape',
};
const TEMPLATES: Template[] = [...SINEW_BODY_PLANS, 'chain', 'shape'];
const PLANS = Object.fromEntries(TEMPLATES.map((name) => [name, LABELS[name] ?? name]));

/** What becomes up and forward, from the figure's present left, up and forward. Left and right are the viewer's. */
const TURNS: Record<string, (left: Vector3, up: Vector3, forward: Vector3) => [Vector3, Vector3]> = {
  'Turn left': (left, up) => [up, left],
  'Turn right': (left, up) => [up, left.negate()],
  'Roll left': (left, _, forward) => [left, forward],
  'Roll right': (left, _, forward) => [left.negate(), forward],
  'Tip back': (_, up, forward) => [forward, up.negate()],
  'Tip forward': (_, up, forward) => [forward.negate(), up],
  'Turn around': (_, up, forward) => [up, forward.negate()],
  'Upside down': (_, up, forward) => [up.negate(), forward],
};

/** Markers and props name the joints of the old skeleton. */
function refitted(rig: RigChoices, changes: Partial<RigChoices>): Pick<Project, 'rig'> {
  return { rig: { ...rig, ...changes, joints: [], parts: rig.parts.filter(({ joint }) => joint === undefined) } };
}

/** Where the fit is doubtful, as a sentence. */
export function doubtOf({ character, skeleton }: Shown): string | undefined {
  if (!character.fit?.doubtfulJoint) return undefined;
  const joint = skeleton.find(character.fit.doubtfulJoint);
  const place = joint?.label.replace(/^./, (letter) => letter.toLowerCase());
  return place ? `The fit is doubtful, most of all at the ${place}.` : 'The fit is doubtful.';
}

function verdictOf(shown: Shown): [string, string] {
  const doubt = doubtOf(shown);
  if (!shown.character.fit) return ['This model keeps its own rig.', 'A new rig drops its skeleton and its clips.'];
  if (doubt)
    return [doubt, 'Check the body plan and the way up. Then drag any marker that is off; doubtful ones are orange.'];
  return ['The skeleton fits well.', 'If something bends in the wrong place, you can mend it here.'];
}

function switchRig({ session }: Page): void {
  const { project } = session;
  if (project?.rig.mode === 'replace') return void openSource(session, project.source);
  session.change(({ rig, clips }) => {
    const others = clips.filter(({ origin }) => origin.kind !== 'own');
    const walk = others.some(isWalk) ? [] : [chooseBuiltin('walk', true)];
    return { ...refitted(rig, { mode: 'replace' }), clips: [...walk, ...others] };
  });
}

function turn({ session }: Page, name: string): void {
  const fit = session.shown?.character.fit;
  session.change(({ rig }) => {
    const up = new Vector3(...(rig.up ?? fit?.up ?? []));
    const forward = new Vector3(...(rig.forward ?? fit?.forward ?? []));
    const [newUp, newForward] = TURNS[name]?.(up.clone().cross(forward), up, forward) ?? [up, forward];
    return refitted(rig, { up: rounded(newUp, 1), forward: rounded(newForward, 1) });
  });
}

export function setUpFit(page: Page): () => void {
  const { session } = page;
  const [plan, joint, model] = [selectById('plan'), selectById('joint'), selectById('model')];
  const weights = inputById('weights');
  const cutting = selectById('cutting');
  plan.onchange = () => session.change(({ rig }) => refitted(rig, { template: (plan.value as Template) || undefined }));
  cutting.onchange = () =>
    session.change(({ rig }) => ({ rig: { ...rig, cutting: (cutting.value as RigChoices['cutting']) || undefined } }));
  joint.onchange = () => update(page, { joint: joint.value });
  weights.onchange = () => session.notify();
  model.onchange = () => session.project && void openSource(session, { ...session.project.source, main: model.value });
  byId('switch-rig').onclick = () => switchRig(page);
  byId('reset-joints').onclick = () => session.change(({ rig }) => ({ rig: { ...rig, joints: [] } }));
  for (const name of Object.keys(TURNS)) {
    byId('turns').append(create('button', { className: 'small', onclick: () => turn(page, name) }, name));
  }

  return () => {
    const { shown, project } = session;
    if (!shown || !project) return;
    const { rig, source } = project;
    const { character, skeleton, figure } = shown;
    const [title, text] = verdictOf(shown);
    setText(byId('verdict-title'), title);
    setText(byId('verdict-text'), text);
    byId('verdict').classList.toggle('doubt', Boolean(doubtOf(shown)));
    byId('switch-rig').hidden = rig.mode === 'new';
    setText(byId('switch-rig'), rig.mode === 'keep' ? 'Make a new rig' : 'Go back to its own rig');

    const models = alternatives(source);
    byId('model-field').hidden = models.length < 2;
    setOptions(
      model,
      models.map((path) => [path, path]),
      'main' in source ? source.main : '',
    );
    byId('body-fields').hidden = !character.fit;
    cutting.value = rig.cutting ?? '';
    const found = shown.project.rig.template ? undefined : PLANS[character.fit?.template as Template];
    setOptions(plan, [['', found ? `Automatic: ${found}` : 'Automatic'], ...Object.entries(PLANS)], rig.template ?? '');

    const chosen = skeleton.find(page.joint) ?? skeleton.find(character.fit?.doubtfulJoint) ?? skeleton.joints[0];
    page.joint = chosen?.name;
    setOptions(
      joint,
      skeleton.joints.map(({ name, label }) => [name, label]),
      chosen?.name ?? '',
    );
    page.paint = weights.checked && chosen ? { kind: 'weights', node: chosen.node } : undefined;
    byId('legend').hidden = !weights.checked;
    buttonById('reset-joints').disabled = rig.joints.length === 0;

    const notes = character.warnings.map(({ message }) => message);
    if (figure.hasHiddenTextures) notes.push('KTX2 textures are not shown here, but a GLB keeps them.');
    byId('notes-section').hidden = notes.length === 0;
    setText(byId('notes-title'), `${counted(notes.length, 'note')} on this model`);
    setNotes(byId('notes'), notes);
  };
}
