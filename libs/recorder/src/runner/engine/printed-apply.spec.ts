import { PrintedApply } from './printed-apply.js';
import { PrintedDiagnostics } from './printed-diagnostics.js';

function follow(output: string, errors = '', addresses = ['a.b', 'c.d']) {
  const [reports, printed] = [new Array<string>(), new PrintedDiagnostics()];
  const apply = new PrintedApply({
    terminal: { out: () => undefined, err: () => undefined },
    onReport: ({ event, action, address, idValue }) =>
      reports.push([event, action, address, idValue].filter(Boolean).join(' ')),
    onDiagnostic: () => undefined,
    addresses: new Set(addresses),
    ...{ printed, destroying: false, plan: undefined, steps: 1, hidesProgress: false },
  });
  output.split('\n').forEach(apply.addLine);
  errors.split('\n').forEach(printed.addLine);
  apply.end();
  return [...reports, ...printed.diagnostics.filter(({ severity }) => severity === 'warning')];
}

const STARTED = "a.b: Creating...\na.b: Provisioning with 'local-exec'...\nc.d: Destroying... [id=1]";
const REPORTS = ['apply_start create a.b', 'provision_start a.b', 'apply_start delete c.d 1'];

describe("an apply's printed lines", () => {
  it('name objects whose keys look like the rest of a line', () => {
    const address = 'module.m["x: Creating..."].a.b["\\" (y): z"]';
    expect(
      follow(`${address} (deposed object 0a1b2c3d): Destruction complete after 1m2s [id=a b=]]`, '', [
        address,
      ]),
    ).toEqual([`apply_complete delete ${address} a b=]`]);
  });

  it("take nothing from a script's output or an output's value", () => {
    const summary = 'Apply complete! Resources: 0 added, 0 changed, 0 destroyed.';
    expect(follow(`a.b (local-exec): Creating...\n${summary}\ntext = <<EOT\na.b: Creating...`)).toEqual([]);
  });

  it("take nothing from an action's output, which may be that of another engine", () => {
    const output = [
      'Action started: action.x.y',
      'Action action.x.y: first line',
      'Warning: with a secret',
      'other.stack: Creating...',
      'Apply complete! Resources: 1 added, 0 changed, 0 destroyed.',
      'Action complete: action.x.y',
    ];
    expect(follow([...output, STARTED].join('\n'))).toEqual(REPORTS);
  });

  it('count what never completed as failed once the engine prints its errors', () => {
    expect(follow(STARTED, 'Error: refused')).toEqual([
      ...REPORTS,
      'provision_errored a.b',
      'apply_errored create a.b',
      'apply_errored delete c.d',
    ]);
  });

  it('leave it open when the engine was killed, or gave up on a second interrupt', () => {
    expect(follow(STARTED)).toEqual(REPORTS);
    expect(follow(`${STARTED}\nTwo interrupts received. Exiting`, 'Error: operation canceled')).toEqual(
      REPORTS,
    );
  });
});
